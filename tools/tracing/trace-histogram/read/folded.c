// SPDX-License-Identifier: GPL-2.0
/* Folded stacks, root first: "a;b;c COUNT". */
#include <math.h>

#include "base/diag.h"
#include "model/folded.h"
#include "model/noise.h"
#include "read/cache.h"
#include "read/fractions.h"

struct count {
	u64 whole;
	u64 billionths;
};

struct known_frame {
	const struct frame *frame;	/* NULL for noise */
	bool in_kernel;
};

static bool is_count_char(char c)
{
	return is_digit(c) || c == '.' || c == 'e' || c == 'E' || c == '+' || c == '-';
}

/* "12", or "0.4" and "1.2e+06" as scripts print them. */
static bool parse_count(struct span text, struct count *count)
{
	long double value;
	char *end;

	count->billionths = 0;
	if (likely(span_to_dec(text, &count->whole)))
		return true;
	if (!is_digit(span_first(text)) || !span_all(text, is_count_char))
		return false;
	/* strtold() stops at the blank or newline after the span. */
	value = strtold(text.ptr, &end);
	count->whole = value < 0x1p64L ? (u64)value : ~0ULL;
	if (value < 0x1p64L)
		count->billionths = llroundl((value - count->whole) * BILLION);
	return end == text.end;
}

/* Take the count off the end of @line. False if there is none, or the rest is prose. */
static bool chop_count(struct span *line, struct count *count)
{
	struct span rest = *line;

	if (!parse_count(span_take_last(&rest, is_not_blank), count) ||
	    folded_is_prose(span_trim(rest)))
		return false;
	*line = span_trim(rest);
	return true;
}

/* difffolded.pl prints "a;b BEFORE AFTER". A name may end with a number, but not on every line. */
static bool has_two_counts(struct span window)
{
	struct count count;
	struct span line;
	bool found = false;

	while (window_line(&window, &line)) {
		if (!chop_count(&line, &count) || span_empty(line))
			continue;
		if (chop_count(&line, &count) && !span_empty(line))
			found = true;
		else if (span_chr(line, ';') || !span_chr(line, ' '))
			return false;
	}
	return found;
}

static u64 folded_probe(struct span window)
{
	u64 stacks = 0, words = 0, phrases = 0, others = 0;
	struct count count;
	struct span line;

	while (window_line(&window, &line)) {
		if (span_empty(line) || *line.ptr == '#')
			continue;
		if (!chop_count(&line, &count) || span_empty(line))
			others++;
		else if (span_chr(line, ';'))
			stacks++;
		else if (span_chr(line, ' '))
			phrases++;
		else
			words++;
	}
	/* If every line ends with a count, even lines of one frame are evidence. */
	if (!others)
		return (stacks + words) * 10 * PROBE_SURE + phrases * PROBE_LIKELY;
	return stacks >= 3 || stacks * 32 >= others ? stacks * PROBE_SURE / 5 : 0;
}

/* Take the innermost frame off @stack. Rust's "[u8; 32]" is no boundary. */
static struct span chop_frame(struct span *stack)
{
	struct span frame = *stack;
	const char *semicolon;

	while ((semicolon = span_rchr(*stack, ';'))) {
		stack->end = semicolon;
		if (semicolon + 1 == frame.end || semicolon[1] != ' ')
			return span_between(semicolon + 1, frame.end);
	}
	stack->end = stack->ptr;
	return frame;
}

static const struct known_frame *folded_frame(struct cache *cache, struct span text)
{
	struct known_frame *known = cache_find(cache, text);
	struct frame frame;

	if (!known) {
		known = cache_add(cache, text, sizeof(*known));
		known->in_kernel = folded_parse_frame(text, &frame) == 'k';
		/* Our writer escapes the first letter of a frame that only looks like noise. */
		if (!frame_is_noise(&frame) || span_starts(text, "\\x"))
			known->frame = frame_get(&frame);
	}
	return known;
}

/* @space is that of the innermost frame, unless the line says otherwise. */
static struct path *folded_stack(struct loader *ldr, struct cache *cache, struct span stack,
				 u64 count, u32 space)
{
	struct hit hit = { .task = TASK_UNKNOWN, .measures.hits = count };
	bool was_kernel = false;

	while (!span_empty(stack) && !ldr->in.error) {
		struct span text = chop_frame(&stack);
		const struct known_frame *known;

		if (span_is(text, "-") || span_is(text, "--")) {
			space = span_len(text) == 1 ? FRAME_USER : 0;
			was_kernel = false;
			continue;
		}
		known = folded_frame(cache, text);
		if (known->in_kernel || was_kernel)
			space = known->in_kernel ? 0 : FRAME_USER;
		was_kernel = known->in_kernel;
		if (known->frame)
			loader_push(ldr, frame_with(known->frame, space));
	}
	return loader_add(ldr, &hit);
}

static void folded_read(struct loader *ldr)
{
	/* Where kernel frames are marked, a line with no mark is all in user space. */
	u32 space = span_find(ldr->in.window, "_[k]") ? FRAME_USER : 0;
	struct dict fractions = {};
	bool two_counts = has_two_counts(ldr->in.window);
	struct cache cache = {};
	struct span line, stack;
	struct count count, before;

	if (two_counts)
		diag_note("%s: each line has two counts, before and after; the second is used",
			  ldr->in.name);
	while (input_line(&ldr->in, &line)) {
		stack = line;
		if (!chop_count(&stack, &count)) {
			loader_skip(ldr, line);
			continue;
		}
		if (two_counts)
			chop_count(&stack, &before);
		fractions_add(&fractions, folded_stack(ldr, &cache, stack, count.whole, space),
			      count.billionths);
	}
	fractions_settle(&fractions, ldr->model);
	cache_release(&cache);
}

static const struct reader folded_reader = {
	.name	= "folded",
	.probe	= folded_probe,
	.read	= folded_read,
};

READER(folded_reader);
