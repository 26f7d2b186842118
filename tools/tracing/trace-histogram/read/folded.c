// SPDX-License-Identifier: GPL-2.0
/* Folded stacks, root first: "a;b;c COUNT". */
#include "model/folded.h"
#include "model/noise.h"
#include "read/cache.h"
#include "read/reader.h"

struct known_frame {
	const struct frame *frame;	/* NULL for noise */
	bool in_kernel;
};

/* Leave the stack in @line. A count with a fraction is rounded. */
static bool chop_count(struct span *line, u64 *count)
{
	struct span rest = *line;
	struct span last = span_take_last(&rest, is_not_blank);

	if (!span_eat_dec(&last, count))
		return false;
	if (span_eat(&last, ".") && span_all(last, is_digit))
		*count = add_sat(*count, *last.ptr >= '5');
	else if (!span_empty(last))
		return false;
	*line = span_trim(rest);
	return !folded_is_prose(*line);
}

static u64 folded_probe(struct span window)
{
	u64 stacks = 0, words = 0, phrases = 0, others = 0, count;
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
	/* With nothing else in sight, it does not matter what the names look like. */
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
		/* We escape the first letter of a frame that is to stay whatever its name. */
		if (!frame_is_noise(&frame) || span_starts(text, "\\x"))
			known->frame = frame_get(&frame);
	}
	return known;
}

static void folded_stack(struct source *src, struct cache *cache, struct span stack, u64 count)
{
	struct hit hit = { .task = TASK_UNKNOWN, .count = count };
	bool was_kernel = false;
	u32 space = 0;

	while (!span_empty(stack) && !src->in.error) {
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
			source_push(src, frame_with(known->frame, space));
	}
	source_add(src, &hit);
}

static void folded_read(struct source *src)
{
	struct cache cache = {};
	struct span line, stack;
	u64 count;

	while (input_line(&src->in, &line)) {
		stack = line;
		if (chop_count(&stack, &count))
			folded_stack(src, &cache, stack, count);
		else
			source_skip(src, line);
	}
	cache_release(&cache);
}

static const struct reader folded_reader = {
	.name	= "folded",
	.probe	= folded_probe,
	.read	= folded_read,
};

READER(folded_reader);
