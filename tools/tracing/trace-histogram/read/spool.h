/* SPDX-License-Identifier: GPL-2.0 */
/* Temporary files, for formats that cannot be read from front to back. */
#ifndef READ_SPOOL_H
#define READ_SPOOL_H

#include "read/reader.h"

/* An unnamed file in TMPDIR, or -1. */
int spool_new(void);
bool spool_write(int fd, const void *data, size_t size);
/*
 * A descriptor of the whole input, in which one can seek; or -1. A pipe or
 * compressed data is copied, so none of it may have been taken yet.
 */
int spool_input(struct loader *ldr);

#endif /* READ_SPOOL_H */
