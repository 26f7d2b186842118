/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The trace command's output. A slow terminal or a stuck pipe must not hold up
 * Ctrl-C, so lines that are still unwritten shortly after it are dropped.
 */
#ifndef EVENTS_OUTLET_H
#define EVENTS_OUTLET_H

#include "base/buffer.h"
#include "base/output.h"

#define OUTLET_BATCH	(64 << 10)

struct outlet {
	struct buffer buf;	/* append whole lines, and flush at OUTLET_BATCH */
	struct output output;
	bool closed;		/* nothing more is written: see the next two, or the reader left */
	bool gave_up;
	int error;		/* -errno; it has been printed */
	u64 dropped_lines;

	/* Private. */
	bool is_file;
	u64 deadline;
};

/* @path may be NULL or "-" for stdout. A file keeps its content until outlet_begin(). */
int outlet_open(struct outlet *out, const char *path);
void outlet_begin(struct outlet *out);
void outlet_flush(struct outlet *out);
/* Returns the first error. */
int outlet_close(struct outlet *out);

#endif /* EVENTS_OUTLET_H */
