// SPDX-License-Identifier: GPL-2.0
/* "Call Trace:" in a kernel log. */
#include <limits.h>

#include "base/intern.h"
#include "model/noise.h"
#include "read/klog_frame.h"
#include "read/reader.h"

/* A trace without a closing line has ended after this many other messages. */
#define MAX_STRAY_LINES		4
/* Registers belong to a trace that starts within this many lines. */
#define MAX_REGISTER_LINES	64
/* A decoded log has a RIP line for each inlined function. */
#define MAX_IPS			16

struct klog {
	struct loader *ldr;
	bool started;		/* the input is past its start, where a trace may be cut */
	bool after_end;		/* behind "---[ end trace", where an oops repeats its RIP */

	/* From the lines before the trace. */
	struct task task;
	struct frame ips[MAX_IPS];
	int nr_ips;
	u64 lines_since_ip;

	/* The trace being read. */
	struct hit hit;
	bool open;
	bool in_task;		/* between <TASK> and </TASK> */
	int strays;
	u32 from_registers;	/* how many of its frames came from @ips */
	struct frame last_caller;
};

static bool is_head(struct span line)
{
	return span_ends(line, "Call Trace:") || span_ends(line, "Call trace:") ||
	       span_starts(line, "Call Trace:");
}

/* <IRQ>, </TASK>, <EOI> and the like may stand alone, or before a frame. */
static bool eat_markers(struct span *line)
{
	bool found = false;

	while (span_first(*line) == '<' && span_chr(*line, '>')) {
		line->ptr = span_chr(*line, '>') + 1;
		span_eat(line, ">");
		span_eat_blanks(line);
		found = true;
	}
	return found;
}

static bool is_call(struct span line)
{
	struct frame callee, caller;

	return klog_parse_call(line, &callee, &caller) && (caller.size || span_chr(line, '<'));
}

static u64 klog_probe(struct span window)
{
	struct span line;
	u64 score = 0;

	while (window_line(&window, &line)) {
		if (is_head(line) || span_is(line, "<TASK>") || is_call(line))
			score += PROBE_SURE / 2;
	}
	return score;
}

static void klog_push(struct klog *k, const struct frame *frame)
{
	if (!frame_is_noise(frame))
		loader_push(k->ldr, frame_get(frame));
}

static void klog_close(struct klog *k)
{
	if (k->open)
		loader_add(k->ldr, &k->hit);
	loader_abandon(k->ldr);
	k->open = false;
	k->in_task = false;
	k->from_registers = 0;
}

static void klog_open(struct klog *k)
{
	klog_close(k);
	k->hit = (struct hit){ .task = k->task, .measures.hits = 1 };
	k->task = TASK_UNKNOWN;
	k->open = true;
	k->started = true;
	k->strays = 0;
	k->last_caller = (struct frame){};

	for (int i = 0; i < k->nr_ips && k->lines_since_ip <= MAX_REGISTER_LINES; i++)
		klog_push(k, &k->ips[i]);
	k->from_registers = k->ldr->depth;
	k->nr_ips = 0;
}

/* Is @frame one that the registers have given already? Recursion has another offset. */
static bool klog_repeats_registers(const struct klog *k, const struct frame *frame)
{
	for (u32 i = 0; i < k->from_registers; i++) {
		const struct frame *known = k->ldr->frames[i];

		if (frame->name && known->name == frame->name &&
		    (!frame->offset || known->offset == frame->offset))
			return true;
	}
	return false;
}

static void klog_frame(struct klog *k, const struct frame *frame)
{
	k->strays = 0;
	if (k->ldr->depth != k->from_registers || !klog_repeats_registers(k, frame))
		klog_push(k, frame);
}

/*
 * A trace starts with the caller of the function that warned or faulted. That
 * function is in the registers above it, as is one that an interrupt broke into.
 */
static void klog_ip(struct klog *k, const struct frame *frame)
{
	struct loader *ldr = k->ldr;

	if (k->open) {
		/* The trace began in the handler, and has now come to the registers above it. */
		if (klog_repeats_registers(k, frame)) {
			ldr->depth -= k->from_registers;
			memmove(ldr->frames, ldr->frames + k->from_registers,
				ldr->depth * sizeof(*ldr->frames));
			k->from_registers = 0;
		}
		klog_frame(k, frame);
	} else if (!k->after_end) {
		if (k->nr_ips == MAX_IPS || k->lines_since_ip > 1 ||
		    (k->nr_ips && !(k->ips[k->nr_ips - 1].flags & FRAME_INLINED)))
			k->nr_ips = 0;
		k->ips[k->nr_ips++] = *frame;
		k->lines_since_ip = 0;
	}
}

/* PowerPC's link register is the caller, unless the function has made a call of its own. */
static bool klog_link_register(struct klog *k, struct span line)
{
	struct frame frame;
	bool reliable;

	if (k->open || !k->nr_ips || k->nr_ips == MAX_IPS || !span_eat(&line, "LR ") ||
	    !klog_parse_frame(line, &frame, &reliable))
		return false;
	if (frame.name != k->ips[k->nr_ips - 1].name)
		k->ips[k->nr_ips++] = frame;
	return true;
}

/* On 32-bit Arm each line names two frames, and older kernels print no head. */
static void klog_call(struct klog *k, const struct frame *callee, const struct frame *caller)
{
	bool first = !k->last_caller.name && !k->last_caller.address;
	bool follows = !first && (!callee->name || callee->name == k->last_caller.name);

	if (!k->open || (!first && !follows && k->ldr->depth &&
			 k->ldr->frames[0]->name == callee->name)) {
		klog_open(k);
		follows = false;
	}
	if (!follows)
		klog_frame(k, callee);
	klog_frame(k, caller);
	k->last_caller = *caller;
}

static int number_after(struct span line, const char *key)
{
	u64 number;

	line.ptr = span_find(line, key) ?: line.end;
	span_eat(&line, key);
	span_eat_blanks(&line);
	return span_eat_dec(&line, &number) && number <= INT_MAX ? (int)number : -1;
}

/* "CPU: 1 PID: 12 Comm: name Not tainted ...", or "task:name state:D ... pid:12". */
static bool klog_task(struct klog *k, struct span line)
{
	struct span comm = line;

	if (span_eat(&comm, "task:") && span_find(comm, " state:")) {
		comm.end = span_find(comm, " state:");
		k->task = (struct task){ NULL, number_after(line, " pid:"), -1 };
	} else if (span_starts(line, "CPU: ") && span_find(line, " Comm: ")) {
		comm.ptr = span_find(line, " Comm: ") + strlen(" Comm: ");
		comm.end = span_find(comm, " Kdump:") ?: span_find(comm, " Not tainted") ?:
			   span_find(comm, " Tainted:") ?: comm.end;
		k->task = (struct task){ NULL, number_after(line, " PID:"),
					 number_after(line, "CPU:") };
	} else {
		return false;
	}
	k->task.comm = intern_span(span_trim(comm));
	return true;
}

static void klog_stray(struct klog *k, struct span line)
{
	bool is_task = klog_task(k, line);

	k->after_end = span_starts(line, "---[ end");
	if (is_task || k->after_end)
		k->nr_ips = 0;
	if (is_task || k->after_end || span_last(line) == ':' ||
	    (!k->in_task && (span_empty(line) ? k->ldr->depth : ++k->strays > MAX_STRAY_LINES)))
		klog_close(k);
	k->started |= !span_empty(line);
	if (!is_task)
		loader_skip(k->ldr, line);
}

static void klog_line(struct klog *k, struct span line)
{
	struct frame frame, caller;
	bool reliable;

	k->lines_since_ip++;
	if (is_head(line)) {
		klog_open(k);
		if (!span_eat(&line, "Call Trace:") || span_empty(line))
			return;
		span_eat_blanks(&line);
	}
	if (span_is(line, "</TASK>")) {
		klog_close(k);
		return;
	}
	if (!k->open && span_is(line, "<TASK>") && !k->ldr->depth)
		klog_open(k);
	k->in_task |= span_is(line, "<TASK>") || span_is(line, "<IRQ>");
	if (eat_markers(&line) && span_empty(line))
		return;

	if (klog_parse_ip(line, &frame)) {
		klog_ip(k, &frame);
	} else if ((k->open || is_call(line)) && klog_parse_call(line, &frame, &caller)) {
		klog_call(k, &frame, &caller);
	} else if ((k->open || !k->started) && klog_parse_frame(line, &frame, &reliable)) {
		k->strays = 0;
		if (reliable)
			klog_frame(k, &frame);
	} else if (!klog_link_register(k, line) && !klog_is_dump(line)) {
		klog_stray(k, line);
	}
}

static void klog_pending(struct loader *ldr, struct model *model)
{
	struct klog *k = ldr->state;
	struct hit hit = k->hit;

	hit.frames = ldr->frames;
	hit.depth = ldr->depth;
	if (k->open)
		model_add(model, &hit);
}

static void klog_read(struct loader *ldr)
{
	struct klog k = { ldr, .task = TASK_UNKNOWN };
	struct span line;

	ldr->state = &k;
	ldr->pending = klog_pending;
	while (input_line(&ldr->in, &line))
		klog_line(&k, line);
	klog_close(&k);
}

static const struct reader klog_reader = {
	.name	= "klog",
	.probe	= klog_probe,
	.read	= klog_read,
};

READER(klog_reader);
