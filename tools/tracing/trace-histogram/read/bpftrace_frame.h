/* SPDX-License-Identifier: GPL-2.0 */
/* A line of a stack, in any of bpftrace's stack modes. */
#ifndef READ_BPFTRACE_FRAME_H
#define READ_BPFTRACE_FRAME_H

#include "model/frame.h"

/* How much a line looks like a frame. */
enum bpftrace_shape {
	SHAPE_OTHER,
	SHAPE_ADDRESS,	/* "0x7f12" or "7f12", which other output may be as well */
	SHAPE_NAMED,	/* it has a decimal offset, or is marked as inlined */
};

/*
 * Parse "[[inlined] ]name[+12][@FILE:LINE]", the perf mode's "ADDRESS name+12 (FILE)",
 * or an address. Any other text is a name. The strings of @frame are interned.
 */
void bpftrace_parse_frame(struct span line, struct frame *frame);
enum bpftrace_shape bpftrace_shape(struct span line);

#endif /* READ_BPFTRACE_FRAME_H */
