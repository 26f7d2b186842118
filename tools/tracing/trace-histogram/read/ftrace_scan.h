/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the entries and the stacks in ftrace's text; see read/scan.h. */
#ifndef READ_FTRACE_SCAN_H
#define READ_FTRACE_SCAN_H

#include "read/scan.h"

/* How far ahead to fetch what a mark will need. */
#define PREFETCH_MARKS	6

/* The line of an entry; and if it heads a stack, the block of "=>" lines under it. */
struct ftrace_mark {
	u32 start;
	u32 context;		/* the number of all that comes before the time */
	u32 body;		/* without blanks around it */
	u32 body_end;
	u32 block;		/* where the line ends, and any block starts */
	u32 end;		/* of both */
	/* A block that has come before has a number. Any other has its lines in notes->lines. */
	u32 stack;
	u32 first_line;
	u32 nr_lines;
	u64 hash;		/* private */
};

extern const struct scan ftrace_scan;

#endif /* READ_FTRACE_SCAN_H */
