/* SPDX-License-Identifier: GPL-2.0 */
/* The pieces of a line of ftrace or "trace-cmd report" text. */
#ifndef READ_FTRACE_LINE_H
#define READ_FTRACE_LINE_H

#include "read/pairing.h"

/* "[INSTANCE: ]TASK-PID [(TGID)] [CPU] [FLAGS] TIME: BODY", or the latency layout. */
struct ftrace_head {
	struct span instance;
	struct span comm;
	struct span body;
	const char *dash;	/* before the pid */
	const char *time;	/* the blanks before the time */
	const char *colon;	/* behind the time */
	int tid;
	int tgid;		/* the tid, where there is no such column */
	int cpu;
	enum irq_level level;
};

bool ftrace_parse_head(struct span line, struct ftrace_head *head);
/* A frame without its arrow: as frame_parse(), or "name (address)", or "/file[+0x12]". */
const struct frame *ftrace_frame(struct span text);

/* Take "=>", or the "<=" of 2009, off a frame's line. */
static inline bool ftrace_eat_arrow(struct span *line)
{
	if (!span_eat(line, "=>") && !span_eat(line, "<="))
		return false;
	span_eat_blanks(line);
	return true;
}

#endif /* READ_FTRACE_LINE_H */
