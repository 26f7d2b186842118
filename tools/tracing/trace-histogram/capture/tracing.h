/* SPDX-License-Identifier: GPL-2.0 */
/* The tracefs mount, and the files in it. */
#ifndef CAPTURE_TRACING_H
#define CAPTURE_TRACING_H

#include "base/util.h"

struct tracefs_instance;

/* Find tracefs, once. Returns 0, or prints the cause and the way out and returns -errno. */
int tracing_open(void);
/* The same in silence. */
bool tracing_available(void);
/* The full name of @file in the top directory, interned. */
const char *tracing_path(const char *file);

/* Below, @instance is NULL for the top directory. Returns a descriptor or -errno. */
int tracing_open_file(struct tracefs_instance *instance, const char *file, int flags);
/* The whole file, to be freed; or NULL, with errno set. */
char *tracing_read(struct tracefs_instance *instance, const char *file);
/* Append, never truncate. Returns 0 or -errno, in silence. */
__printf(3, 4) int tracing_try_write(struct tracefs_instance *instance, const char *file,
				     const char *fmt, ...);
/* The same, and a failure is printed. */
__printf(3, 4) int tracing_write(struct tracefs_instance *instance, const char *file,
				 const char *fmt, ...);

/* Any file, as tracing_read(). */
char *read_text_file(const char *path);
/* The same, but a request to stop makes it fail with EINTR. */
char *read_long_file(const char *path);
/* The number in /proc/sys/NAME, or @otherwise if it cannot be read. */
int read_sysctl(const char *name, int otherwise);

#endif /* CAPTURE_TRACING_H */
