/* SPDX-License-Identifier: GPL-2.0 */
/* Reaching the files of a traced program, which chose their names. */
#ifndef SYMBOLS_FILE_H
#define SYMBOLS_FILE_H

#include <sys/stat.h>

/*
 * Open @path for reading if it is a regular file. A device or a pipe is never
 * opened, and gives -ENOENT. Returns the descriptor or -errno.
 */
int open_regular(int dir, const char *path, int flags, struct stat *st);

/*
 * A thread under which /proc shows the root of process @pid: @pid itself, unless
 * that thread has ended before the others.
 */
int live_thread(int pid);

#endif /* SYMBOLS_FILE_H */
