/* SPDX-License-Identifier: GPL-2.0 */
/* The tracefs mount, and the files in it. */
#ifndef HOST_TRACING_H
#define HOST_TRACING_H

#include "base/util.h"

struct tracefs_instance;

/* Find tracefs, once. Returns 0, or prints the cause and the way out and returns -errno. */
int tracing_open(void);
/* The same, but it prints nothing. */
bool tracing_available(void);
/* The full name of @file in the top directory, interned. */
const char *tracing_path(const char *file);

/* Below, @instance is NULL for the top directory. Returns a descriptor or -errno. */
int tracing_open_file(struct tracefs_instance *instance, const char *file, int flags);
/* The whole file, to be freed; or NULL, with errno set. */
char *tracing_read(struct tracefs_instance *instance, const char *file);
/* Append, never truncate. Returns 0 or -errno, and prints nothing. */
__printf(3, 4) int tracing_try_write(struct tracefs_instance *instance, const char *file,
				     const char *fmt, ...);
/* The same, and a failure is printed. */
__printf(3, 4) int tracing_write(struct tracefs_instance *instance, const char *file,
				 const char *fmt, ...);

#endif /* HOST_TRACING_H */
