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
	const char *colon;	/* after the time */
	int tid;
	int tgid;		/* the tid, where there is no such column */
	int cpu;
	enum irq_level level;
};

bool ftrace_parse_head(struct span line, struct ftrace_head *head);
/* "CPU:2 [LOST 11745 EVENTS]", or trace-cmd's "CPU:2 [11745 EVENTS DROPPED]". */
bool ftrace_parse_gap(struct span line, u64 *cpu, u64 *count);
/* Is @next the rest of an entry that a mailer broke after @width columns? */
bool ftrace_continues_entry(struct span body, size_t width, struct span next);
/* With the option nocontext-info, a line is just "name <-parent" or "event: fields". */
bool ftrace_is_bare_function(struct span line);
bool ftrace_is_bare_event(struct span line);
/* With the option raw: "PID CPU TIME type: 4", or a function and its caller as addresses. */
bool ftrace_is_raw(struct span line);
/* Cut @text at the "^C" or "Received SIGINT" that Ctrl-C leaves. False if there is none. */
bool ftrace_chop_interrupt(struct span *text);
/* A frame without its arrow: as frame_parse(), or "name (address)", or "/file[+0x12]". */
const struct frame *ftrace_frame(struct span text);

static inline bool ftrace_is_stack_head(struct span body)
{
	return span_starts(body, "<stack") || span_starts(body, "kernel_stack:");
}

/* Take "=>", or the "<=" of 2009, off a frame's line. A task's name may start like that too. */
static inline bool ftrace_eat_arrow(struct span *line)
{
	struct ftrace_head head;

	if ((!span_starts(*line, "=>") && !span_starts(*line, "<=")) ||
	    unlikely(span_chr(*line, ':') && ftrace_parse_head(*line, &head)))
		return false;
	line->ptr += strlen("=>");
	span_eat_blanks(line);
	return true;
}

#endif /* READ_FTRACE_LINE_H */
