/* SPDX-License-Identifier: GPL-2.0 */
/* Opening a file whose name a traced program chose. */
#ifndef SYMBOLS_FILE_H
#define SYMBOLS_FILE_H

#include <sys/stat.h>

/*
 * Open @path for reading if it is a regular file. A device or a pipe is never
 * opened, and gives -ENOENT. Returns the descriptor or -errno.
 */
int open_regular(int dir, const char *path, int flags, struct stat *st);

#endif /* SYMBOLS_FILE_H */
