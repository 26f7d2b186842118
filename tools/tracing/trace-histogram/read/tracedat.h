/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the trace.dat reader that run in its child process. */
#ifndef READ_TRACEDAT_H
#define READ_TRACEDAT_H

#include "base/util.h"

/* The child's exit status. */
enum tracedat_result {
	TRACEDAT_OK,
	TRACEDAT_UNREADABLE,	/* nothing has been printed */
	TRACEDAT_CUT,		/* and what came before has been printed */
	TRACEDAT_NO_INDEX,	/* likewise, all as CPU 0 */
	TRACEDAT_CORRUPT,	/* and what could be read has been printed */
	TRACEDAT_NO_SPACE,
};

/* Print the trace.dat at @fd to @out as ftrace text, with each event's field @weight. */
enum tracedat_result tracedat_print(int fd, int out, const char *weight, bool salvage);

/* A readable copy of what is left of a cut file, or -1. */
int tracedat_salvage(int fd, bool *cpus_lost);

/* An unnamed file in TMPDIR, or -1. */
int tracedat_temp_file(void);
bool tracedat_write(int fd, const void *data, size_t size);

#endif /* READ_TRACEDAT_H */
