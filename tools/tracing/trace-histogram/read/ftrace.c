// SPDX-License-Identifier: GPL-2.0
/* The text of ftrace's trace and trace_pipe, and of "trace-cmd report". */
#include "base/intern.h"
#include "model/noise.h"
#include "read/ftrace_block.h"
#include "read/ftrace_event.h"
#include "read/ftrace_line.h"

#define CONTEXT_CACHE_SIZE	(2UL << 20)

static const char why_no_stacks[] =
	"an ftrace trace, but with no stacks or function entries; set options/stacktrace, or record with 'trace-cmd record -T', or with -O callpath-stack for the callpath tracer";
static const char why_raw[] =
	"ftrace's option raw prints no names and no stacks; write 0 to options/raw, and read the trace again";

enum open_stack {
	OPEN_NONE,
	OPEN_KERNEL,
	OPEN_USER,
	OPEN_HEADLESS,
};

enum last_line {
	LAST_NONE,
	LAST_ENTRY,
	LAST_OTHER,
};

struct ftrace {
	struct loader *ldr;
	struct pairing *pairing;
	struct ftrace_events events;
	struct cache contexts;	/* struct context, keyed by a line up to its time */
	struct cache frames;	/* const struct frame *, by line */
	struct cache raw_frames;	/* the same, by a line as it is in the input */
	struct blocks blocks;	/* struct stack, keyed by all its lines */
	const char *cut_marker;
	struct context ctx;	/* of the last entry */
	enum open_stack open;
	enum last_line last;
	bool cut;
	/* Offsets in the last entry's line; see struct ftrace_head. */
	size_t dash_column;
	size_t time_column;
	size_t colon_column;
	struct joined joined;
};

static bool is_stack_head(struct span body)
{
	return span_starts(body, "<stack") || span_starts(body, "kernel_stack:");
}

static u64 ftrace_probe(struct span window)
{
	struct ftrace_head head;
	struct span line;
	u64 score = 0;

	while (window_line(&window, &line)) {
		if (ftrace_parse_head(line, &head) || span_ends(line, "<stack trace>") ||
		    span_starts(line, "# tracer: "))
			score += PROBE_SURE;
		else if (ftrace_is_raw(line))
			score += 2 * PROBE_SURE;
		else if (ftrace_is_bare_function(line))
			score += 2 * PROBE_LIKELY;
	}
	return score;
}

static void ftrace_push(struct ftrace *f, struct span text)
{
	const struct frame **known = cache_find(&f->frames, text);

	if (!known) {
		const struct frame *frame;

		/* Ctrl-C may have cut the name, unless its "(address)" is there. */
		if (ftrace_chop_interrupt(&text) && span_last(text) != ')') {
			f->cut = true;
			return;
		}
		frame = ftrace_frame(text);
		known = cache_add(&f->frames, text, sizeof(*known));
		*known = frame_is_noise(frame) ? NULL : frame;
	}
	if (*known && (*known)->name == f->cut_marker)
		f->cut = true;
	else
		loader_push(f->ldr, *known);
}

static void ftrace_close(struct ftrace *f)
{
	struct stack stack = { f->ldr->frames, f->ldr->depth, f->cut };

	if (f->open == OPEN_HEADLESS || stack.depth == MAX_STACK_DEPTH)
		loader_abandon(f->ldr);
	else if (f->open == OPEN_KERNEL)
		pairing_kernel_stack(f->pairing, &f->ctx, &stack);
	else if (f->open == OPEN_USER)
		pairing_user_stack(f->pairing, &f->ctx, &stack);
	f->ldr->depth = 0;
	f->open = OPEN_NONE;
	f->cut = false;
}

/* A cheap test: does @line have its dash and colon where the last entry had them? */
static bool looks_like_entry(const struct ftrace *f, const char *line, const char *end)
{
	return (size_t)(end - line) > f->colon_column && line[f->dash_column] == '-' &&
	       line[f->colon_column] == ':';
}

/* Push the frame of @raw, a line with its newline. Returns false if it is no frame's line. */
static bool ftrace_push_raw(struct ftrace *f, struct span raw)
{
	const struct frame **known = cache_find(&f->raw_frames, raw);
	struct span rest = raw, line;
	u32 depth = f->ldr->depth;

	if (likely(known)) {
		loader_push(f->ldr, *known);
		return true;
	}
	if (!window_line(&rest, &line) || !ftrace_eat_arrow(&line))
		return false;
	ftrace_push(f, line);
	if (!f->cut) {
		known = cache_add(&f->raw_frames, raw, sizeof(*known));
		*known = f->ldr->depth > depth ? f->ldr->frames[depth] : NULL;
	}
	return true;
}

/* The stack of a block that is not in the cache, in @room or in the cache; or NULL. */
static struct stack *ftrace_learn_block(struct ftrace *f, const struct block *block,
					struct stack *room)
{
	struct span rest = block->text;
	struct loader *ldr = f->ldr;
	struct stack *stack = room;

	while (stack && !span_empty(rest)) {
		struct span raw = span_between(rest.ptr, span_chr(rest, '\n') + 1);

		if (ldr->depth == MAX_STACK_DEPTH - 1 || !ftrace_push_raw(f, raw))
			stack = NULL;
		rest.ptr = raw.end;
	}
	*room = (struct stack){ ldr->frames, ldr->depth, f->cut };
	if (stack && blocks_met_before(&f->blocks, block)) {
		size_t size = ldr->depth * sizeof(*ldr->frames);

		stack = cache_add(&f->blocks.cache, block->text, sizeof(*stack) + size);
		*stack = (struct stack){ memcpy(stack + 1, ldr->frames, size), ldr->depth, f->cut };
	}
	ldr->depth = 0;
	f->cut = false;
	return stack;
}

/* The fast path for a stack: look all its lines up at once. False if none were taken. */
static bool ftrace_take_block(struct ftrace *f)
{
	struct span *window = &f->ldr->in.window;
	struct stack room, *stack;
	struct block block;

	if (!blocks_next(&f->blocks, &f->ldr->in, &block) ||
	    !looks_like_entry(f, block.text.end, window->end))
		return false;
	stack = cache_find_hashed(&f->blocks.cache, block.text, block.hash) ?:
		ftrace_learn_block(f, &block, &room);
	if (!stack)
		return false;
	pairing_kernel_stack(f->pairing, &f->ctx, stack);
	window->ptr = block.text.end;
	return true;
}

static void ftrace_entry(struct ftrace *f, struct span body)
{
	struct span rest = body;
	bool good = true;

	f->last = LAST_ENTRY;
	if (is_stack_head(body)) {
		if (!ftrace_take_block(f))
			f->open = OPEN_KERNEL;
		return;
	}
	if (span_starts(body, "<user") || span_eat(&rest, "user_stack:")) {
		f->open = OPEN_USER;
		span_eat_blanks(&rest);
		if (ftrace_eat_arrow(&rest))
			ftrace_push(f, rest);
		return;
	}

	if (span_eat(&rest, "callpath:")) {
		good = ids_hit(&f->events.ids, f->ldr, span_trim(rest), &f->ctx.task);
	} else if (span_eat(&rest, "callpath_def:")) {
		good = ids_define(&f->events.ids, f->ldr, span_trim(rest), f->ctx.task.instance);
	} else {
		ftrace_event(&f->events, &f->ctx, body);
		if (span_ends(body, "STACK:"))
			f->open = OPEN_KERNEL;
	}
	if (!good)
		loader_skip(f->ldr, body);
}

static struct span ftrace_unwrap(struct ftrace *f, struct span body, size_t width)
{
	struct input *in = &f->ldr->in;
	struct span next;

	if (!joined_start(&f->joined, body))
		return body;
	while (input_peek(in, &next) && ftrace_continues_entry(f->joined.line, width, next) &&
	       joined_append(&f->joined, next))
		input_line(in, &next);
	return f->joined.line;
}

/* Take an entry, after joining any lines that a mailer wrapped. Its line begins at @start. */
static void ftrace_body(struct ftrace *f, struct span body, const char *start)
{
	struct span window = f->ldr->in.window;

	/* Joining waits for the next line, so skip it if the entry is plainly complete. */
	if (span_empty(window) ? !span_starts(body, "callpath: id=") :
	    !span_ends(body, "trace>") && !span_ends(body, "trace >") &&
	    !looks_like_entry(f, window.ptr, window.end))
		body = ftrace_unwrap(f, body, body.end - start);
	ftrace_entry(f, body);
}

static void ftrace_head_line(struct ftrace *f, const struct ftrace_head *head, const char *start)
{
	struct span key = span_between(start, head->time + 1);
	struct context *known;

	f->ctx.task.instance = span_empty(head->instance) ? NULL : intern_unescaped(head->instance);
	f->ctx.task.comm = f->ldr->model->by & BY_COMM ? intern_unescaped(head->comm) : NULL;
	f->ctx.task.pid = head->tgid;
	f->ctx.task.cpu = head->cpu;
	f->ctx.tid = head->tid;
	f->ctx.level = head->level;
	f->dash_column = head->dash - start;
	f->time_column = span_len(key);
	f->colon_column = head->colon - start;
	if (!cache_find(&f->contexts, key)) {
		known = cache_add(&f->contexts, key, sizeof(*known));
		*known = f->ctx;
	}
	ftrace_body(f, head->body, start);
}

/* The fast path for an entry: its task, CPU and flags are in the cache. False if they are not. */
static bool ftrace_take_entry(struct ftrace *f)
{
	struct span *window = &f->ldr->in.window, body;
	const struct context *known;
	const char *start = window->ptr;

	if (!looks_like_entry(f, start, window->end))
		return false;
	known = cache_find(&f->contexts, span_between(start, start + f->time_column));
	if (!known)
		return false;
	body = span_between(start + f->colon_column + 1, span_chr(*window, '\n'));
	if (body.end < body.ptr || span_ends(body, "^C"))
		return false;
	if (f->open)
		ftrace_close(f);
	f->ctx = *known;
	window->ptr = body.end + 1;
	ftrace_body(f, span_trim(body), start);
	return true;
}

static void ftrace_comment(struct ftrace *f, struct span line)
{
	static const char entries[] = "entries-in-buffer/entries-written:";
	const char *at = span_find(line, entries);
	u64 kept, written;

	if (span_eat(&line, "# entries-refused: ") && span_eat_dec(&line, &written))
		model_add_loss(f->ldr->model, LOSS_REFUSED, NULL, written);
	else if (at)
		line.ptr = at + strlen(entries);
	else if (span_starts(line, "# latency:") && span_find(line, ", #"))
		line.ptr = span_find(line, ", #") + strlen(", #");
	span_eat_blanks(&line);
	if (span_eat_dec(&line, &kept) && span_eat(&line, "/") && span_eat_dec(&line, &written) &&
	    written > kept)
		model_add_loss(f->ldr->model, LOSS_LOST, NULL, written - kept);
}

/* With nocontext-info an event looks like prose, so accept it only if a stack follows. */
static bool ftrace_has_bare_event(struct ftrace *f, struct span *line)
{
	struct span next;

	if (!ftrace_is_bare_event(*line) || !joined_start(&f->joined, *line))
		return false;
	*line = f->joined.line;
	return input_peek(&f->ldr->in, &next) &&
	       (span_is(next, "<stack trace>") || span_is(next, "<user stack trace>"));
}

static bool is_trace_cmd_remark(struct span line)
{
	return span_starts(line, "cpus=") || span_starts(line, "version = ") ||
	       (span_starts(line, "CPU ") && span_ends(line, " is empty")) ||
	       (ftrace_chop_interrupt(&line) && span_empty(line));
}

static void ftrace_other_line(struct ftrace *f, struct span line)
{
	u64 cpu, count;

	f->last = LAST_NONE;
	if (*line.ptr == '#') {
		ftrace_comment(f, line);
	} else if (ftrace_parse_gap(line, &cpu, &count)) {
		pairing_lost(f->pairing, cpu, count);
	} else if (span_ends(line, "<stack trace>") || span_ends(line, "<user stack trace>") ||
		   ftrace_is_bare_function(line) || ftrace_has_bare_event(f, &line)) {
		/* No task or CPU is known: the graph tracer, or nocontext-info. */
		f->ctx = (struct context){ .task = TASK_UNKNOWN };
		if (span_ends(line, "trace>"))
			line.ptr = span_rchr(line, '<');
		ftrace_entry(f, line);
	} else if (!is_trace_cmd_remark(line)) {
		if (ftrace_is_raw(line))
			f->ldr->why_empty = why_raw;
		loader_skip(f->ldr, line);
		f->last = LAST_OTHER;
	}
}

static void ftrace_frame_line(struct ftrace *f, struct span text, bool of_2009)
{
	/* Old kernels print no "<stack trace>": the frames follow the event directly. */
	if (!f->open && of_2009 && f->last == LAST_OTHER) {
		f->ctx = (struct context){ .task = TASK_UNKNOWN };
		f->ldr->unparsed--;
	}
	if (!f->open)
		f->open = of_2009 && f->last ? OPEN_KERNEL : OPEN_HEADLESS;
	f->last = LAST_NONE;
	ftrace_push(f, text);
}

static void ftrace_pending(struct loader *ldr, struct model *model)
{
	struct ftrace *f = ldr->state;
	struct stack stack = { ldr->frames, ldr->depth, f->cut };

	pairing_preview(f->pairing, model, &f->ctx,
			f->open == OPEN_KERNEL && ldr->depth ? &stack : NULL);
	ids_settle(&f->events.ids, model);
}

static void ftrace_read(struct loader *ldr)
{
	struct ftrace f = { ldr, pairing_new(ldr), .cut_marker = intern(CUT_MARKER) };
	struct input *in = &ldr->in;

	f.events = (struct ftrace_events){ ldr, f.pairing };
	f.contexts.limit = CONTEXT_CACHE_SIZE;
	ldr->state = &f;
	ldr->pending = ftrace_pending;
	ldr->why_empty = why_no_stacks;
	while (!span_empty(in->window) || input_fill(in)) {
		const char *start = in->window.ptr;
		struct ftrace_head head;
		struct span line;
		bool of_2009;

		if (ftrace_take_entry(&f) || !window_line(&in->window, &line) || span_empty(line))
			continue;
		of_2009 = *line.ptr == '<';
		if (ftrace_eat_arrow(&line)) {
			ftrace_frame_line(&f, line, of_2009);
			continue;
		}
		if (f.open)
			ftrace_close(&f);
		if (likely(ftrace_parse_head(line, &head)))
			ftrace_head_line(&f, &head, start);
		else
			ftrace_other_line(&f, line);
	}
	ftrace_close(&f);
	ftrace_events_end(&f.events);
	cache_release(&f.contexts);
	cache_release(&f.frames);
	cache_release(&f.raw_frames);
	cache_release(&f.blocks.cache);
}

static const struct reader ftrace_reader = {
	.name	= "ftrace",
	.probe	= ftrace_probe,
	.read	= ftrace_read,
};

READER(ftrace_reader);
