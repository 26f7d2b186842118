/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the files and settings of the running system. */
#ifndef HOST_FILE_H
#define HOST_FILE_H

#include <sys/stat.h>

#include "base/util.h"

/*
 * Open @path for reading if it is a regular file; a device or a pipe gives -ENOENT.
 * Use it for names that a traced program chose. Returns the descriptor or -errno.
 */
int open_regular(int dir, const char *path, int flags, struct stat *st);

/* The whole file as a string, to be freed; or NULL, with errno set. */
char *read_text_file(const char *path);
/* The same, but a signal that asks the tool to stop makes it fail with EINTR. */
char *read_long_file(const char *path);
/* The number in /proc/sys/NAME, or @otherwise if it cannot be read. */
int read_sysctl(const char *name, int otherwise);
/* The machine's memory, in bytes. */
u64 memory_size(void);

#endif /* HOST_FILE_H */
