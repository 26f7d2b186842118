/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The pieces of a line of "perf script" text. With -F, any of them may be
 * missing, and some can be told apart only by the width that perf pads them
 * to. So these functions take @raw: where the line starts, before its indentation.
 */
#ifndef READ_PERF_LINE_H
#define READ_PERF_LINE_H

#include "base/span.h"

/* An address is padded to 16 columns, behind a tab in a call chain and a space elsewhere. */
#define PERF_ADDRESS_WIDTH	17

/* "[COMM] [PID[/TID]] [[CPU]] [MODE] [DATE] [TIME:] [PERIOD] [EVENT:] [REST]" */
struct perf_head {
	struct span comm;
	struct span event;
	struct span rest;
	bool has_time;
	bool has_period;
	bool certain;		/* it can be neither a frame nor prose */
	u64 period;
	int pid;		/* these three are -1 if not printed */
	int tid;
	int cpu;
};

/* "ADDRESS [SYMBOL] [(OBJECT)]" */
struct perf_place {
	u64 address;
	struct span digits;	/* of the address */
	struct span symbol;
	struct span object;
};

/* The length of @word with the blanks before it. */
static inline size_t perf_width(const char *raw, struct span word)
{
	struct span before = span_between(raw, word.ptr);

	span_chop_blanks(&before);
	return word.end - before.end;
}

/* These start fields behind the frames, and end with a colon as an event does. */
static inline bool perf_is_label(struct span word)
{
	return span_is(word, "ilen:") || span_is(word, "insn:") || span_is(word, "IPC:");
}

/* Parse the first line of a sample, if it has a time or an event. */
bool perf_parse_head(const char *raw, struct span line, struct perf_head *head);
/* Parse a first line that has neither. Any text could be one, so this cannot fail. */
void perf_parse_terse_head(const char *raw, struct span line, struct perf_head *head);

/* Parse a line of a call chain. */
bool perf_parse_frame(struct span line, struct perf_place *place);
/* Find the sampled instruction among the fields of a sample that has no call chain. */
bool perf_find_ip(const char *raw, struct span fields, struct perf_place *place);
/* Is the address padded as perf pads it? */
bool perf_is_padded(const char *raw, const struct perf_place *place);

/* Is this what -F srcline or srccode prints under a frame? */
bool perf_is_source(struct span line);
/* Is this the line of fields that follows a call chain: registers, a physical address...? */
bool perf_is_trailer(struct span line);

#endif /* READ_PERF_LINE_H */
