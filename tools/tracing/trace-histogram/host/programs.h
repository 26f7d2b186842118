/* SPDX-License-Identifier: GPL-2.0 */
/* From the name of a program or a library to its file. */
#ifndef HOST_PROGRAMS_H
#define HOST_PROGRAMS_H

#include "base/list.h"

/* Its strings are interned. */
struct program {
	const char *path;	/* as we can open it */
	const char *name;	/* as the process's mappings have it */
	int pid;		/* in whose root it lies, or 0 */
};

/*
 * @name is a path, or else the base name of a file: one that any of @pids has mapped, a
 * program on $PATH, or a library. "libc" and "c" stand for "libc.so.6".
 */
bool program_find(const char *name, const struct int_list *pids, struct program *program);

#endif /* HOST_PROGRAMS_H */
