// SPDX-License-Identifier: GPL-2.0
/* "Call Trace:" in a kernel log, and /proc/PID/stack. */
#include <limits.h>

#include "base/intern.h"
#include "model/noise.h"
#include "read/reader.h"

/* A trace without a closing line has ended after this many other messages. */
#define MAX_STRAY_LINES	4

struct klog {
	struct source *src;
	struct task task;	/* from the lines before the trace */
	struct hit hit;
	bool open;
	bool in_task;		/* between <TASK> and </TASK> */
	bool started;
	int strays;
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

/* "[<ADDRESS>] ? name+0x12/0x80 [module]", with whatever an architecture or a decoder adds. */
static bool parse_frame(struct span line, struct frame *frame, bool *reliable)
{
	struct span word, module;
	u64 address = 0;

	span_eat(&line, "(");
	while (span_first(line) == '[' && span_chr(line, ']')) {
		word = span_between(line.ptr + 1, span_chr(line, ']'));
		line = span_trim(span_between(word.end + 1, line.end));
		span_eat(&word, "<");
		span_eat_hex(&word, &address);
	}
	*reliable = !span_eat(&line, "? ") && !span_ends(line, "(unreliable)");
	word = span_token(&line);
	span_eat_blanks(&line);
	if (span_ends(line, "[inline]") && span_all(word, is_symbol)) {
		*frame = (struct frame){ .name = intern_span(word), .flags = FRAME_INLINED };
		return true;
	}
	if (span_starts(word, "0x") && span_empty(line) && span_to_hex(word, &address)) {
		*frame = (struct frame){ .address = address };
		return true;
	}
	span_chop(&word, ")");
	if (!span_find(word, "/0x") && !(span_first(line) == '(' && span_chr(line, ':')))
		return false;
	frame_parse(word, frame);
	if (!frame->name || !span_all(span_of(frame->name), is_symbol))
		return false;
	frame->address = address;
	if (span_eat(&line, "[")) {
		module = span_take(&line, is_word);
		frame->module = intern_span(module);
	}
	return true;
}

static u64 klog_probe(struct span window)
{
	struct span line;
	u64 score = 0;

	while (window_line(&window, &line)) {
		if (is_head(line) || span_is(line, "<TASK>") || span_starts(line, "[<0>] "))
			score += PROBE_SURE / 2;
	}
	return score;
}

static void klog_close(struct klog *k)
{
	if (k->open)
		source_add(k->src, &k->hit);
	source_abandon(k->src);
	k->open = false;
	k->in_task = false;
}

static void klog_open(struct klog *k)
{
	klog_close(k);
	k->hit = (struct hit){ .task = k->task, .measures.hits = 1 };
	k->task = TASK_UNKNOWN;
	k->open = true;
	k->started = true;
	k->strays = 0;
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

static bool is_register_dump(struct span line)
{
	struct span name = span_take(&line, is_word);

	return span_len(name) >= 2 && span_len(name) <= 6 && span_eat(&line, ":") &&
	       (*name.ptr == 'R' || *name.ptr == 'E' || span_is(name, "Code"));
}

static void klog_stray(struct klog *k, struct span line)
{
	bool is_task = klog_task(k, line);

	if (is_task || span_starts(line, "---[ end") || span_last(line) == ':' ||
	    (!k->in_task && (span_empty(line) ? k->src->depth : ++k->strays > MAX_STRAY_LINES)))
		klog_close(k);
	k->started |= !span_empty(line);
	if (!is_task)
		source_skip(k->src, line);
}

static void klog_line(struct klog *k, struct span line)
{
	struct frame frame;
	bool reliable;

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
	if (!k->open && (span_is(line, "<TASK>") || span_starts(line, "[<0>] ")) && !k->src->depth)
		klog_open(k);
	k->in_task |= span_is(line, "<TASK>") || span_is(line, "<IRQ>");
	if (eat_markers(&line) && span_empty(line))
		return;

	/* What an interrupt broke into shows only in its registers. */
	if (k->open)
		span_eat(&line, "RIP: 0010:");
	if ((k->open || !k->started) && parse_frame(line, &frame, &reliable)) {
		k->strays = 0;
		if (reliable && !frame_is_noise(&frame))
			source_push(k->src, frame_get(&frame));
	} else if (!is_register_dump(line)) {
		klog_stray(k, line);
	}
}

static void klog_pending(struct source *src, struct model *model)
{
	struct klog *k = src->state;
	struct hit hit = k->hit;

	hit.frames = src->frames;
	hit.depth = src->depth;
	if (k->open)
		model_add(model, &hit);
}

static void klog_read(struct source *src)
{
	struct klog k = { src, TASK_UNKNOWN };
	struct span line;

	src->state = &k;
	src->pending = klog_pending;
	while (input_line(&src->in, &line))
		klog_line(&k, line);
	klog_close(&k);
}

static const struct reader klog_reader = {
	.name	= "klog",
	.probe	= klog_probe,
	.read	= klog_read,
};

READER(klog_reader);
