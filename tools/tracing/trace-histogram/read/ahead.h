/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading, cleaning and scanning text ahead of its reader, on the other CPUs. The
 * reader gets the same lines in the same order as without, so its result is the same.
 */
#ifndef READ_AHEAD_H
#define READ_AHEAD_H

#include "read/input.h"
#include "read/scan.h"

/*
 * From now on, each window of @in comes with in->notes from @scan, which may be NULL,
 * and input_fill() needs an empty window. @fd is what the stream reads, or -1.
 */
void ahead_start(struct input *in, int fd, const struct scan *scan);
/* The window and its notes become invalid. */
void ahead_end(struct input *in);

#endif /* READ_AHEAD_H */
