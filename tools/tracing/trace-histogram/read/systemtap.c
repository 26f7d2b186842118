// SPDX-License-Identifier: GPL-2.0
/* SystemTap's backtraces, " 0xADDRESS : name+0x8/0x80 [module]", counted or bare. */
#include "base/intern.h"
#include "model/noise.h"
#include "read/reader.h"

#define COUNT_HEAD	"This path seen "

struct systemtap {
	struct loader *ldr;
	struct hit hit;
	bool counted;		/* a head has given its count */
	bool has_frames;
	bool ended;		/* an empty line came after the frames, but a count may follow */
	bool counts_first;	/* a bare number belongs to the stack under it */
	size_t address_width;	/* in the last whole frame; a shorter one was cut */
};

/* Where "0xADDRESS : " starts. Other output may come before it. */
static const char *find_frame(struct span line)
{
	const char *colon = span_find(line, " : ");
	struct span before;

	for (; colon; colon = span_find(span_between(colon + 1, line.end), " : ")) {
		before = span_between(line.ptr, colon);
		if (span_len(span_take_last(&before, is_hex)) >= 4 && span_chop(&before, "0x"))
			return before.end;
	}
	return NULL;
}

static u64 systemtap_probe(struct span window)
{
	struct span line;
	u64 score = 0;

	while (window_line(&window, &line)) {
		if (span_find(line, COUNT_HEAD) || (find_frame(line) && span_find(line, "+0x")))
			score += PROBE_SURE;
	}
	return score;
}

static void systemtap_close(struct systemtap *s)
{
	if (s->counted || s->has_frames)
		loader_add(s->ldr, &s->hit);
	s->hit = (struct hit){ .task = TASK_UNKNOWN, .measures.hits = 1 };
	s->counted = false;
	s->has_frames = false;
	s->ended = false;
}

static void systemtap_open(struct systemtap *s, u64 count)
{
	systemtap_close(s);
	s->counted = true;
	s->hit.measures.hits = count;
}

/* Stacks may have no separator: one starts when the probed function recurs, or after a root. */
static bool starts_another(const struct systemtap *s, const struct frame *frame)
{
	const struct loader *ldr = s->ldr;

	if (s->counted || !ldr->depth || (frame->flags & FRAME_USER) || !frame->name)
		return false;
	if (frame->address == ldr->frames[0]->address && !frame->offset)
		return true;
	return !name_is_kernel_root(frame->name) &&
	       ((ldr->frames[ldr->depth - 1]->flags & FRAME_USER) ||
		name_is_kernel_root(ldr->frames[ldr->depth - 1]->label));
}

static void systemtap_push(struct systemtap *s, struct frame *frame)
{
	if (frame->module && !strcmp(frame->module, "kernel"))
		frame->module = NULL;
	if (frame->module && strchr(frame->module, '/'))
		frame->flags |= FRAME_USER;
	if (starts_another(s, frame))
		systemtap_close(s);
	s->has_frames = true;
	if (!frame_is_noise(frame))
		loader_push(s->ldr, frame_get(frame));
}

static void systemtap_frame(struct systemtap *s, struct span text)
{
	const char *start = text.ptr, *end;
	struct span rest;
	struct frame frame;
	u64 address = 0;

	span_eat_hex(&text, &address);
	s->address_width = text.ptr - start;
	span_eat(&text, " : ");

	/* SystemTap cuts long output anywhere. Without "+0x", the name may be partial. */
	rest = span_between(span_find(text, "+0x") ?: text.end, text.end);
	if (!span_eat(&rest, "+0x")) {
		s->has_frames = true;
		s->hit.cut = true;
		return;
	}
	span_take(&rest, is_hex);
	end = rest.ptr;
	if (!span_eat(&rest, "/0x") || span_empty(span_take(&rest, is_hex)))
		s->hit.cut = true;
	else
		end = span_starts(rest, " [") && span_chr(rest, ']') ? span_chr(rest, ']') + 1 :
		      rest.ptr;
	text.end = end;
	span_chop(&text, "+0x");
	frame_parse(text, &frame);
	frame.address = address;
	/* print_ubacktrace_fileline() has "at FILE:LINE" before the module. */
	if (span_starts(rest, " at ") && span_last(rest) == ']' && span_find(rest, " ["))
		frame.module = intern_span(span_between(span_find(rest, " [") + 2, rest.end - 1));
	systemtap_push(s, &frame);
}

/* " [FILE+0xOFFSET/0xSIZE]" */
static void parse_place(struct span text, struct frame *frame)
{
	const char *plus;

	if (!span_eat(&text, " ["))
		return;
	plus = span_rchr(text, '+');
	if (!plus || !span_chr(span_between(text.ptr, plus), '/'))
		return;
	frame->module = intern_span(span_between(text.ptr, plus));
	text.ptr = plus + 1;
	if (span_eat_hex(&text, &frame->image_offset))
		frame->flags |= FRAME_HAS_IMAGE_OFFSET;
}

/* Take a line that has only an address: a frame with no name, or one that was cut. */
static bool systemtap_address(struct systemtap *s, struct span line)
{
	struct frame frame = {};
	struct span rest = line;

	if (!span_eat(&rest, "0") || (!span_empty(rest) && !span_eat(&rest, "x")))
		return false;
	span_take(&rest, is_hex);
	span_to_hex(span_between(line.ptr, rest.ptr), &frame.address);
	parse_place(rest, &frame);
	if (span_starts(rest, " [") || span_starts(rest, " (inexact)") ||
	    (span_empty(rest) && (span_len(line) >= s->address_width || !frame.address ||
				  !span_starts(line, "0xf"))))
		systemtap_push(s, &frame);
	else
		s->hit.cut = true;
	return true;
}

/* "12", "count: 12", or the "] = 12" that closes the keys of an array. */
static bool parse_count(struct span line, u64 *count)
{
	if (span_eat(&line, "count:") || span_eat(&line, "count=") || span_eat(&line, "] ="))
		span_eat_blanks(&line);
	return span_to_dec(line, count) && *count;
}

/* Scripts print a count above or below its stack. The first one in the input shows which. */
static void systemtap_count(struct systemtap *s, struct span line, u64 count)
{
	if (!s->has_frames && !s->ldr->found && !s->ldr->in.indented && *line.ptr != ']')
		s->counts_first = true;
	if (s->counts_first) {
		systemtap_open(s, count);
	} else if (s->has_frames && !s->counted) {
		s->hit.measures.hits = count;
		systemtap_close(s);
	} else {
		loader_skip(s->ldr, line);
	}
}

/* "12: 0xADDRESS : ...", or "12 hits on cpu 0" on a line of its own. */
static bool parse_count_head(struct span line, u64 *count)
{
	return span_eat_dec(&line, count) &&
	       (span_is(line, ":") || span_starts(line, ": 0x") || span_starts(line, " hits"));
}

static void systemtap_line(struct systemtap *s, struct span line)
{
	const char *frame = find_frame(line), *skipped;
	u64 count;

	if (parse_count(line, &count)) {
		systemtap_count(s, line, count);
		return;
	}
	if (s->ended && !span_empty(line))
		systemtap_close(s);
	if (parse_count_head(line, &count)) {
		systemtap_open(s, count);
		if (!frame)
			return;
	}

	if (frame) {
		systemtap_frame(s, span_between(frame, line.end));
	} else if (span_empty(line)) {
		s->ended = s->has_frames;
	} else if (span_starts(line, "WARNING:") || span_starts(line, "ERROR:")) {
		skipped = span_find(line, "skipped probes: ");
		if (skipped && span_chop_dec(&line, &count))
			model_add_loss(s->ldr->model, "skipped", "probe hits that SystemTap skipped",
				       count);
	} else if (!systemtap_address(s, line)) {
		if (!s->counted)
			systemtap_close(s);
		if (*line.ptr != '-' && *line.ptr != '=')
			loader_skip(s->ldr, line);
	}
}

static void systemtap_read(struct loader *ldr)
{
	struct systemtap s = { ldr };
	struct span line;
	u64 count;

	systemtap_close(&s);
	while (input_line(&ldr->in, &line)) {
		const char *head = span_find(line, COUNT_HEAD);

		if (!head) {
			systemtap_line(&s, line);
			continue;
		}
		/* A stack that was cut has no newline before the next head. */
		if (head > line.ptr && s.has_frames)
			systemtap_line(&s, span_trim(span_between(line.ptr, head)));
		if (!s.counted && !s.ended && !ldr->found) {
			loader_abandon(ldr);
			s.has_frames = false;
		}
		systemtap_close(&s);
		line.ptr = head + strlen(COUNT_HEAD);
		s.counted = span_eat_dec(&line, &count);
		s.hit.measures.hits = s.counted ? count : 1;
		if (find_frame(line))
			systemtap_line(&s, line);
	}
	systemtap_close(&s);
}

static const struct reader systemtap_reader = {
	.name	= "systemtap",
	.probe	= systemtap_probe,
	.read	= systemtap_read,
};

READER(systemtap_reader);
