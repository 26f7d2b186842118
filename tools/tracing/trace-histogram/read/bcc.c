// SPDX-License-Identifier: GPL-2.0
/* bcc's stackcount, profile and their kin: frames, perhaps a task, and the count last. */
#include <limits.h>

#include "base/intern.h"
#include "model/noise.h"
#include "read/reader.h"

struct bcc {
	struct source *src;
	struct task task;
	u32 space;
	u32 lines;		/* taken for frames since the last count */
	bool indented;		/* they were */
};

/* Python 3 prints bytes as b'name'. */
static struct span unquote(struct span text)
{
	if (span_len(text) > 2 && span_last(text) == '\'' && span_eat(&text, "b'"))
		text.end--;
	return text;
}

/* "comm [pid]", or "- comm (pid)". */
static bool parse_task(struct span line, struct span *comm, u64 *pid)
{
	bool dashed = span_eat(&line, "-");

	if (!span_chop(&line, dashed ? ")" : "]") || !span_chop_dec(&line, pid) || *pid > INT_MAX ||
	    !span_chop(&line, dashed ? " (" : " ["))
		return false;
	*comm = unquote(span_trim(line));
	return true;
}

static bool is_banner(struct span line)
{
	return span_find(line, "Ctrl-C") || span_is(line, "Detaching...") ||
	       span_starts(line, "Tracing ") || span_starts(line, "Sampling at ");
}

static u64 bcc_probe(struct span window)
{
	bool banner = false, after_frame = false, after_task = false, is_code = false;
	struct span line, comm;
	u64 score = 0, number;

	for (const char *raw = window.ptr; window_line(&window, &line); raw = window.ptr) {
		/* A word and a number could be any list, so ask for one more sign. */
		if (span_to_dec(line, &number) &&
		    (after_task || (after_frame && (banner || is_code || is_blank(*raw)))))
			score += PROBE_SURE / 10;
		banner |= is_banner(line);
		after_task = parse_task(line, &comm, &number);
		line = unquote(line);
		after_frame = !span_empty(line) && !span_all(line, is_digit) &&
			      (!span_chr(line, ' ') || span_find(line, "::") || banner);
		is_code = after_frame && (is_code || span_chr(line, '_') || span_is(line, "main"));
	}
	return score;
}

static void bcc_reset(struct bcc *b)
{
	/* Lines that led to no count were prose, unless they looked like a stack. */
	if (b->indented && b->lines > 1)
		source_abandon(b->src);
	else
		b->src->unparsed += b->lines;
	b->src->depth = 0;
	*b = (struct bcc){ b->src, TASK_UNKNOWN };
}

static void bcc_frame(struct bcc *b, struct span line)
{
	struct span rest = line;
	struct frame frame;
	u64 address;

	if (b->lines && !b->indented && b->src->in.indented)
		bcc_reset(b);
	b->indented = b->src->in.indented;
	b->lines++;

	/* With -v, an address comes first. */
	if (span_eat_hex(&rest, &address) && rest.ptr - line.ptr >= 6 && span_eat_blanks(&rest))
		line = rest;
	else
		address = 0;
	frame_parse(unquote(line), &frame);
	if (address && frame.name && !strcmp(frame.name, "[unknown]"))
		frame.name = NULL;
	frame.address = frame.address ?: address;
	frame.flags |= b->space;
	if (!frame_is_noise(&frame))
		source_push(b->src, frame_get(&frame));
}

static void bcc_line(struct bcc *b, struct span line)
{
	struct span comm, rest = line;
	u64 number;

	if (span_to_dec(line, &number) && (number || !b->lines || b->task.comm)) {
		source_add(b->src, &(struct hit){ .task = b->task, .measures.hits = number });
		*b = (struct bcc){ b->src, TASK_UNKNOWN };
	} else if (span_is(line, "--")) {
		b->space = FRAME_USER;
	} else if (parse_task(line, &comm, &number)) {
		b->task.comm = intern_span(comm);
		b->task.pid = number;
	} else if (span_eat(&rest, "WARNING: ") && span_eat_dec(&rest, &number)) {
		model_add_loss(b->src->model, LOSS_MISSED, NULL, number);
	} else if (span_empty(line) || is_banner(line) || *line.ptr == '#') {
		bcc_reset(b);
	} else if (span_starts(line, "$ ") || span_last(line) == ':') {
		b->lines++;
		bcc_reset(b);
	} else {
		bcc_frame(b, line);
	}
}

static void bcc_read(struct source *src)
{
	struct bcc b = { src, TASK_UNKNOWN };
	struct span line;

	while (input_line(&src->in, &line))
		bcc_line(&b, line);
	bcc_reset(&b);
}

static const struct reader bcc_reader = {
	.name	= "bcc",
	.probe	= bcc_probe,
	.read	= bcc_read,
};

READER(bcc_reader);
