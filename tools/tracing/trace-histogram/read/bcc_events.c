// SPDX-License-Identifier: GPL-2.0
/*
 * bcc's trace, tcpdrop, capable and their kin: a line for each event, with its
 * frames under it. memleak and SystemTap's sprint_backtrace() give the same shape.
 */
#include <limits.h>

#include "base/intern.h"
#include "model/noise.h"
#include "read/bcc_frame.h"
#include "read/reader.h"

/* Where a column starts and ends, from the start of the line. Empty if there is none. */
struct column {
	size_t start;
	size_t end;
};

struct bcc_events {
	struct loader *ldr;
	struct column pid;
	struct column comm;
	struct column cpu;
	bool has_titles;

	struct hit hit;
	bool has_head;
	bool has_stack;
};

static struct column find_column(struct span titles, const char *title)
{
	struct span rest = titles, word;

	while (!span_empty(word = span_token(&rest))) {
		span_eat_blanks(&rest);
		if (span_is(word, title))
			return (struct column){ word.ptr - titles.ptr, span_empty(rest) ?
						~0UL : (size_t)(rest.ptr - titles.ptr) };
	}
	return (struct column){};
}

static struct span column_text(struct column column, struct span line)
{
	return span_trim(span_between(line.ptr + min(column.start, span_len(line)),
				      line.ptr + min(column.end, span_len(line))));
}

static int column_id(struct column column, struct span line)
{
	u64 id;

	return span_to_dec(column_text(column, line), &id) && id <= INT_MAX ? (int)id : -1;
}

/* "PID     TID     COMM            FUNC" */
static bool is_titles(struct span line)
{
	return span_find(line, "PID") && find_column(line, "PID").end && *line.ptr != '#' &&
	       (find_column(line, "COMM").end || find_column(line, "TIME").end);
}

/* "name+0x12", perhaps with a module; but not the kernel's own "name+0x12/0x80". */
static bool has_offset(struct span line)
{
	struct frame frame;

	if (!span_find(line, "+0x") || span_find(line, "/0x"))
		return false;
	bcc_parse_frame(line, &frame);
	return frame.name && (frame.flags & FRAME_HAS_OFFSET) &&
	       (!strchr(frame.name, ' ') || strchr(frame.name, '(') || strstr(frame.name, "::")) &&
	       !strstr(frame.name, "  ");
}

/* An event's line is padded into columns, or starts with a number. */
static bool is_bare_frame(struct span line)
{
	line = bcc_unquote(line);
	if (span_starts(line, "[unknown]") || span_starts(line, "[Missed ") ||
	    span_starts(line, "0x"))
		return true;
	return !is_digit(*line.ptr) && !span_find(line, "  ") &&
	       (span_all(line, is_symbol) || span_find(line, "::") ||
		span_starts(line, "operator"));
}

/* memleak's "96 bytes in 3 allocations from stack". */
static bool parse_leak(struct span line, struct measures *measures)
{
	return span_eat_dec(&line, &measures->sum) && span_eat(&line, " bytes in ") &&
	       span_eat_dec(&line, &measures->hits) && span_eat(&line, " allocations");
}

static u64 bcc_events_probe(struct span window)
{
	bool titles = false, after_frame = false;
	struct measures leak;
	struct span line;
	u64 score = 0;

	while (window_line(&window, &line)) {
		/* The tools that count are read/bcc.c's. */
		if (after_frame && span_all(line, is_digit))
			return 0;
		if (span_empty(line))
			continue;
		titles |= is_titles(line) || span_starts(line, "TASK: ") || parse_leak(line, &leak);
		if (has_offset(line) && (titles || span_last(bcc_unquote(line)) == ']'))
			score += 2 * PROBE_LIKELY;
		else if (titles && after_frame && is_bare_frame(line))
			score += PROBE_LIKELY;
		after_frame = has_offset(line) || is_bare_frame(line);
	}
	return score;
}

static void bcc_events_close(struct bcc_events *e)
{
	if (e->has_stack && !e->has_head && e->has_titles)
		loader_abandon(e->ldr);
	else if (e->has_stack)
		loader_add(e->ldr, &e->hit);
	else
		e->ldr->unparsed += e->has_head;
	e->hit = (struct hit){ .task = TASK_UNKNOWN, .measures.hits = 1 };
	e->has_head = false;
	e->has_stack = false;
}

static void bcc_events_head(struct bcc_events *e, struct span line)
{
	struct span comm = column_text(e->comm, line), rest = line;
	const char *weight = e->ldr->load->weight;
	struct measures measures;

	bcc_events_close(e);
	e->has_head = true;
	if (parse_leak(line, &measures)) {
		e->hit.measures.hits = measures.hits;
		if (weight && !strcmp(weight, "bytes")) {
			e->hit.measures.sum = measures.sum;
			e->ldr->weighed = true;
		}
	} else if (span_eat_dec(&rest, &measures.hits) &&
		   (span_starts(rest, " hits") || span_is(rest, ":"))) {
		e->hit.measures.hits = measures.hits;
	} else {
		e->hit.measures.sum = loader_weight(e->ldr, line);
		e->hit.task.pid = column_id(e->pid, line);
		e->hit.task.cpu = column_id(e->cpu, line);
		e->hit.task.comm = span_empty(comm) ? NULL : intern_span(bcc_unquote(comm));
	}
}

static void bcc_events_frame(struct bcc_events *e, struct span line)
{
	struct frame frame;

	e->has_stack = true;
	bcc_parse_frame(line, &frame);
	if (!frame_is_noise(&frame))
		loader_push(e->ldr, frame_get(&frame));
}

static bool is_decoration(struct span line)
{
	return span_starts(line, "Tracing ") || span_starts(line, "Attaching to ") ||
	       span_starts(line, "===") || span_starts(line, "---") || *line.ptr == '#';
}

static void bcc_events_line(struct bcc_events *e, struct span line)
{
	struct span rest = line;
	u64 number;

	/* In place of a stack that it could not take, trace prints an error number. */
	if (e->has_head && span_eat(&rest, "-") && span_eat_dec(&rest, &number)) {
		e->has_stack = true;
		line = span_trim(rest);
	}
	rest = line;

	if (span_empty(line)) {
		if (e->has_stack)
			bcc_events_close(e);
	} else if (span_starts(line, "Section start: ") || span_starts(line, "Section end: ")) {
		return;
	} else if (has_offset(line) || ((e->has_head || e->has_stack) && is_bare_frame(line))) {
		bcc_events_frame(e, line);
	} else if (span_eat(&rest, "-->COUNT ")) {
		span_eat_dec(&rest, &e->hit.measures.hits);
	} else if (span_eat(&rest, "Possibly lost ") && span_eat_dec(&rest, &number)) {
		model_add_loss(e->ldr->model, LOSS_LOST, NULL, number);
	} else if (span_ends(line, " stacks with outstanding allocations:")) {
		/* Each of memleak's lists repeats what is left of the one before. */
		bcc_events_close(e);
		model_clear(e->ldr->model);
	} else if (is_titles(line)) {
		bcc_events_close(e);
		e->pid = find_column(line, "PID");
		e->comm = find_column(line, "COMM");
		e->cpu = find_column(line, "CPU");
		e->has_titles = true;
	} else if (is_decoration(line)) {
		bcc_events_close(e);
	} else {
		bcc_events_head(e, line);
	}
}

static void bcc_events_read(struct loader *ldr)
{
	struct bcc_events e = { ldr };
	struct span line;

	bcc_events_close(&e);
	while (input_line(&ldr->in, &line))
		bcc_events_line(&e, line);
	bcc_events_close(&e);
}

static const struct reader bcc_events_reader = {
	.name	= "bcc-events",
	.probe	= bcc_events_probe,
	.read	= bcc_events_read,
};

READER(bcc_events_reader);
