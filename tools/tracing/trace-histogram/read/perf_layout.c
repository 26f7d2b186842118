// SPDX-License-Identifier: GPL-2.0
#include "read/perf_layout.h"
#include "read/perf_line.h"

/* The default of kernel.perf_event_max_stack. */
#define USUAL_MAX_DEPTH	127
#define TAB_WIDTH	8

struct survey {
	u64 score;
	u64 heads;		/* with a time or an event */
	u64 terse_chains;	/* call chains under no such head */
	u64 terse_lines;	/* samples on one line, with some other field first */
	u64 frames;		/* lines that start with an address */
	u64 named;		/* those that go on */
	u64 tabbed;		/* those laid out as in a call chain */
	u64 spaced;		/* those laid out as a sample of its own */
	u64 head_worth;		/* what a frame adds to the score, if it comes next */
	bool in_sample;		/* since the last empty line */
};

static bool has_object(const struct perf_place *place)
{
	return span_first(place->object) == '/' || span_first(place->object) == '[';
}

static bool is_aligned(const char *raw, const struct perf_place *place)
{
	return place->digits.end - raw == PERF_ADDRESS_WIDTH && perf_is_padded(raw, place);
}

static void survey_head(struct survey *s, const char *raw, const struct perf_head *head)
{
	/* Once ftrace's "task-12" is taken for a name, the rest is alike. */
	bool plain = head->pid >= 0 || !span_chr(head->comm, '-');
	struct perf_place ip;

	if (plain && head->has_time && !span_empty(head->event))
		s->score += PROBE_SURE / 2;
	else if (perf_find_ip(raw, head->rest, &ip))
		s->score += plain && head->certain &&
			    (has_object(&ip) || perf_is_padded(raw, &ip)) ?
			    PROBE_SURE / 2 : PROBE_LIKELY;
	s->head_worth = head->certain ? PROBE_SURE : PROBE_LIKELY;
	s->heads += head->certain || !span_empty(head->comm) || !s->in_sample;
	s->in_sample = true;
}

static void survey_frame(struct survey *s, const char *raw, const struct perf_place *place)
{
	size_t column = place->digits.end - raw;
	bool aligned = is_aligned(raw, place);
	bool untabbed = column == TAB_WIDTH + PERF_ADDRESS_WIDTH - 1 && perf_is_padded(raw, place);
	/* A paste may gain or lose a space of the padding. */
	bool shifted = span_starts(span_between(raw, place->digits.ptr), "   ") &&
		       column >= PERF_ADDRESS_WIDTH - 1 && column <= PERF_ADDRESS_WIDTH + 1;

	s->score += s->head_worth + (aligned || untabbed || has_object(place) ? PROBE_LIKELY : 0);
	s->frames++;
	s->named += !span_empty(place->symbol) || !span_empty(place->object);
	s->tabbed += aligned && *raw == '\t';
	s->spaced += (aligned && *raw == ' ') || shifted;
	s->terse_chains += !s->in_sample;
	s->in_sample = true;
}

static void survey_line(struct survey *s, const char *raw, struct span line)
{
	struct perf_place place, ip;
	bool is_frame = perf_parse_frame(line, &place);
	struct perf_head head;

	if (is_frame && *raw == '\t' && is_aligned(raw, &place)) {
		survey_frame(s, raw, &place);
		s->head_worth = 0;
		return;
	}
	if (perf_parse_head(raw, line, &head) &&
	    (head.certain || !is_frame || span_empty(head.rest) ||
	     perf_find_ip(raw, head.rest, &ip))) {
		survey_head(s, raw, &head);
		return;
	}
	if (span_empty(line)) {
		s->in_sample = false;
	} else if (perf_find_ip(raw, line, &ip) && ip.digits.ptr != line.ptr &&
		   perf_is_padded(raw, &ip)) {
		s->score += has_object(&ip) || !span_chr(ip.symbol, ' ') ? PROBE_LIKELY : 0;
		s->terse_lines++;
	} else if (is_frame) {
		survey_frame(s, raw, &place);
	}
	s->head_worth = 0;
}

struct perf_layout perf_find_layout(struct span window)
{
	struct survey s = {};
	struct span line;
	bool terse, flat;

	for (const char *raw = window.ptr; window_line(&window, &line); raw = window.ptr)
		survey_line(&s, raw, line);

	terse = s.heads < s.terse_chains + s.terse_lines;
	/* Call chains have empty lines between them, and are seldom deeper than the default. */
	flat = s.terse_lines > s.frames ||
	       (s.terse_chains == 1 && (s.spaced || s.frames > USUAL_MAX_DEPTH));
	return (struct perf_layout){
		.score = s.score,
		.tabs = s.tabbed,
		.named = s.named * 2 > s.frames || !s.frames,
		.terse = terse,
		.flat = terse && flat && !s.tabbed,
	};
}
