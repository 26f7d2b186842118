// SPDX-License-Identifier: GPL-2.0
/* bpftrace's maps with a stack among the keys, "@name[" ... "]: COUNT", and printed stacks. */
#include <limits.h>

#include "base/intern.h"
#include "model/noise.h"
#include "read/perf_frame.h"

#define MAX_MAPS	64

struct map {
	const char *name;
	struct model *model;
};

struct bpftrace {
	struct source *src;
	struct map maps[MAX_MAPS];
	int nr_maps;
	const char *map;	/* of the entry that is open */
	struct task task;
	u32 second_stack;	/* where it starts, or 0 */
};

/* "@name[" and the keys before the stack. */
static bool eat_map(struct span *line, struct span *name)
{
	struct span s = *line;

	if (!span_eat(&s, "@"))
		return false;
	span_take(&s, is_word);
	*name = span_between(line->ptr, s.ptr);
	if (!span_eat(&s, "["))
		return false;
	*line = s;
	return true;
}

/* "name+12", with a decimal offset. */
static bool is_plain_frame(struct span line)
{
	u64 offset;

	return span_chop_dec(&line, &offset) && span_chop(&line, "+") &&
	       span_all(line, is_symbol) && !is_digit(*line.ptr);
}

static u64 bpftrace_probe(struct span window)
{
	struct span line, name;
	u64 score = 0;
	int run = 0;

	while (window_line(&window, &line)) {
		run = is_plain_frame(line) ? run + 1 : 0;
		if (run > 1)
			score += PROBE_LIKELY;
		if (span_starts(line, "]: ") ||
		    (eat_map(&line, &name) && (span_empty(line) || span_last(line) == ',' ||
					       span_starts(line, "]: "))))
			score += 2 * PROBE_SURE;
	}
	return score;
}

static void bpftrace_keys(struct bpftrace *b, struct span keys)
{
	while (!span_empty(keys)) {
		struct span key = span_between(keys.ptr, span_chr(keys, ',') ?: keys.end);
		u64 number;

		keys.ptr = key.end + (key.end < keys.end);
		key = span_trim(key);
		if (span_to_dec(key, &number)) {
			if (b->task.pid < 0 && number <= INT_MAX)
				b->task.pid = number;
		} else if (!b->task.comm && !span_empty(key)) {
			b->task.comm = intern_span(key);
		}
	}
}

static void bpftrace_frame(struct bpftrace *b, struct span line)
{
	struct span rest = line, object = span_of("");
	struct frame frame;
	u64 address;

	/* The "perf" mode has the address in front, and for user frames the object behind. */
	if (span_eat_hex(&rest, &address) && rest.ptr - line.ptr >= 4 && span_eat_blanks(&rest)) {
		line = rest;
		perf_chop_object(&line, &object);
	} else if (span_len(line) >= 12 && span_to_hex(line, &address)) {
		line.ptr = line.end;
	} else {
		address = 0;
	}
	frame_parse(line, &frame);
	frame.address = frame.address ?: address;
	if (span_first(object) == '/') {
		frame.module = intern_span(object);
		frame.flags |= FRAME_USER;
	}
	if (!frame_is_noise(&frame))
		source_push(b->src, frame_get(&frame));
}

static void reverse(const struct frame **frames, u32 nr)
{
	for (u32 i = 0; i < nr / 2; i++) {
		const struct frame *frame = frames[i];

		frames[i] = frames[nr - 1 - i];
		frames[nr - 1 - i] = frame;
	}
}

/* Of two stacks, the kernel's comes first unless the second one ends like a kernel stack. */
static void bpftrace_join_stacks(struct bpftrace *b)
{
	const struct frame **frames = b->src->frames;
	u32 depth = b->src->depth, user = b->second_stack;
	const char *root;

	if (!user || user >= depth)
		return;
	root = frames[depth - 1]->label;
	if (name_is_kernel_root(root) || span_starts(span_of(root), "asm_")) {
		reverse(frames, user);
		reverse(frames + user, depth - user);
		reverse(frames, depth);
		user = depth - user;
	}
	for (; user < depth; user++)
		frames[user] = frame_with(frames[user], FRAME_USER);
}

static void bpftrace_count(struct bpftrace *b, const char *name, u64 count)
{
	struct hit hit = { .frames = b->src->frames, .task = b->task, .measures.hits = count };
	int i = 0;

	while (i < b->nr_maps && b->maps[i].name != name)
		i++;
	if (i == MAX_MAPS) {
		source_abandon(b->src);
		return;
	}
	if (i == b->nr_maps)
		b->maps[b->nr_maps++] = (struct map){ name, model_new(b->src->model->by) };
	bpftrace_join_stacks(b);
	hit.depth = b->src->depth;
	if (hit.depth < MAX_STACK_DEPTH)
		model_add(b->maps[i].model, &hit);
	b->src->depth = 0;
	b->src->found = true;
}

static void bpftrace_reset(struct bpftrace *b)
{
	source_abandon(b->src);
	b->map = NULL;
	b->task = TASK_UNKNOWN;
	b->second_stack = 0;
}

/* The rows of a hist() or lhist() value: "[4, 8)   12 |@@@@   |". */
static bool read_buckets(struct input *in, u64 *count)
{
	bool found = false;
	struct span line;
	u64 value;

	for (*count = 0; input_peek(in, &line) && span_last(line) == '|'; found = true) {
		input_line(in, &line);
		line.end = span_chr(line, '|');
		span_chop_blanks(&line);
		if (span_chop_dec(&line, &value))
			*count = add_sat(*count, value);
	}
	return found;
}

/* @line is the keys after the stack, "]:", and the value. */
static void bpftrace_close(struct bpftrace *b, struct span line, const char *bracket)
{
	struct span value = span_trim(span_between(bracket + 2, line.end));
	u64 count;

	bpftrace_keys(b, span_between(line.ptr, bracket));
	span_eat(&value, "count ");
	if (b->map && (span_empty(value) ? read_buckets(&b->src->in, &count) :
			span_eat_dec(&value, &count)))
		bpftrace_count(b, b->map, count);
	bpftrace_reset(b);
}

/* A stack outside any map was printed for one hit. */
static void bpftrace_close_printed(struct bpftrace *b)
{
	if (!b->map && b->src->depth)
		bpftrace_count(b, intern("printed"), 1);
}

static void bpftrace_open(struct bpftrace *b, struct span name, struct span keys)
{
	const char *bracket = span_find(keys, "]:");
	struct span all = span_trim(span_between(keys.ptr, bracket ?: keys.end));

	bpftrace_close_printed(b);
	bpftrace_reset(b);
	/* On one line, it has a stack only if a key is empty. */
	if (bracket && !span_empty(all) && *all.ptr != ',' && span_last(all) != ',' &&
	    !span_find(all, ", ,")) {
		source_skip(b->src, name);
		return;
	}
	b->map = intern_span(name);
	if (bracket)
		bpftrace_close(b, keys, bracket);
	else
		bpftrace_keys(b, keys);
}

static void bpftrace_line(struct bpftrace *b, struct span line)
{
	bool is_keys = span_first(line) == ',' || span_first(line) == ']';
	const char *bracket = is_keys ? span_find(line, "]:") : NULL;
	struct span name, rest = line;
	u64 lost;

	if (eat_map(&rest, &name)) {
		bpftrace_open(b, name, rest);
	} else if (bracket) {
		bpftrace_close(b, line, bracket);
	} else if (is_keys) {
		bpftrace_keys(b, line);
		b->second_stack = b->second_stack ?: b->src->depth;
	} else if (span_eat(&rest, "Lost ") && span_eat_dec(&rest, &lost)) {
		model_add_loss(b->src->model, LOSS_LOST, NULL, lost);
	} else if (b->map ? !span_empty(line) : is_plain_frame(line) ||
		   (b->src->depth && span_starts(line, "0x"))) {
		bpftrace_frame(b, line);
	} else {
		bpftrace_close_printed(b);
		if (!span_starts(line, "Attaching ") && !span_starts(line, "Attached "))
			source_skip(b->src, line);
	}
}

/* Several maps are several subjects. */
static void bpftrace_settle(struct source *src, struct model *model)
{
	struct bpftrace *b = src->state;

	for (int i = 0; i < b->nr_maps; i++)
		model_merge_as(model, b->maps[i].model, b->nr_maps > 1 ? b->maps[i].name : NULL);
}

static void bpftrace_read(struct source *src)
{
	struct bpftrace b = { src, .task = TASK_UNKNOWN };
	struct span line;

	src->state = &b;
	src->pending = bpftrace_settle;
	while (input_line(&src->in, &line))
		bpftrace_line(&b, line);
	bpftrace_close_printed(&b);
	source_abandon(src);
	bpftrace_settle(src, src->model);
	for (int i = 0; i < b.nr_maps; i++)
		model_free(b.maps[i].model);
}

static const struct reader bpftrace_reader = {
	.name	= "bpftrace",
	.probe	= bpftrace_probe,
	.read	= bpftrace_read,
};

READER(bpftrace_reader);
