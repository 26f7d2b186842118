/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing to a pipe, a socket or a terminal, whose reader may stall. A write
 * waits for as long as it takes, through any signal, until the process has to
 * hurry (signals_hurried()). From then on, all waits together get two seconds.
 */
#ifndef BASE_SINK_H
#define BASE_SINK_H

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>

/* The errno of a write that was given up. */
#define SINK_STALLED	ETIME

/*
 * Write what @fd takes within @timeout_ms, in whole lines where they fit. A
 * regular file takes all. Returns the number of bytes, which may be 0, or -errno.
 */
ssize_t sink_write_some(int fd, bool is_file, const char *data, size_t size, int timeout_ms);

/* Write it all. Returns 0 or -errno. */
int sink_write(int fd, const char *data, size_t size);
/* As open(), for an existing device or FIFO. For a FIFO, wait for its reader. */
int sink_open(const char *path);

/* A stream that goes through sink_write(). Closing it leaves @fd open. */
FILE *sink_stream(int fd);

#endif /* BASE_SINK_H */
