// SPDX-License-Identifier: GPL-2.0
/* /proc/PID/stack, "[<0>] name+0x12/0x80", of one task or of many in a row. */
#include <limits.h>

#include "model/noise.h"
#include "read/cache.h"
#include "read/klog_frame.h"
#include "read/reader.h"

struct procstack {
	struct loader *ldr;
	struct cache leaves;	/* the names that have started a stack */
	struct task task;
	bool open;
	bool leaves_kernel;	/* the stack is on its way back to user space */
};

/* "/proc/12/stack" or "/proc/12/task/13/stack", as grep, head and tail name a file. */
static bool eat_file_name(struct span *line, int *pid)
{
	struct span s = *line;
	u64 number;

	span_eat(&s, "==> ");
	if (!span_eat(&s, "/proc/") || !span_eat_dec(&s, &number) || number > INT_MAX)
		return false;
	s.ptr = span_find(s, "/stack") ?: s.end;
	if (!span_eat(&s, "/stack"))
		return false;
	if (!span_eat(&s, ":"))
		span_eat(&s, " <==");
	*line = s;
	*pid = number;
	return true;
}

static bool parse_frame(struct span line, struct frame *frame, bool *reliable)
{
	return span_starts(line, "[<") && klog_parse_frame(line, frame, reliable);
}

static u64 procstack_probe(struct span window)
{
	struct frame frame;
	struct span line;
	u64 score = 0;
	bool reliable;
	int pid;

	while (window_line(&window, &line)) {
		/* Old kernel logs have the same frames, but under heads. */
		if (span_find(line, "Call Trace:") || span_find(line, " from [<"))
			return 0;
		eat_file_name(&line, &pid);
		if (parse_frame(line, &frame, &reliable))
			score += span_starts(line, "[<0>]") ? PROBE_SURE / 2 : PROBE_LIKELY;
	}
	return score;
}

static void procstack_close(struct procstack *p)
{
	if (p->open)
		loader_add(p->ldr, &(struct hit){ .task = p->task, .measures.hits = 1 });
	p->open = false;
	p->leaves_kernel = false;
}

static bool may_wait_in(const struct procstack *p, const char *name)
{
	static const char *const words[] = { "wait", "sleep", "poll", "select", "sched", "thread" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (strstr(name, words[i]))
			return true;
	}
	return cache_find(&p->leaves, span_of(name));
}

/* cat puts nothing between the files, so a stack ends where the kernel was entered. */
static bool procstack_starts_another(const struct procstack *p, const struct frame *frame)
{
	const struct loader *ldr = p->ldr;
	const char *last = ldr->depth ? ldr->frames[ldr->depth - 1]->label : "";

	/* An exception may as well have come from the kernel, which then has more frames. */
	if (span_starts(span_of(last), "asm_") || !strcmp(last, "ret_from_exception"))
		return p->leaves_kernel || may_wait_in(p, frame->label);
	if (!name_is_kernel_root(last))
		return false;
	/* Entering the kernel may take several frames, but none twice. */
	for (u32 i = 0; i < ldr->depth; i++) {
		if (ldr->frames[i]->label == frame->label)
			return true;
	}
	return !name_is_kernel_root(frame->label);
}

static void procstack_frame(struct procstack *p, const struct frame *frame)
{
	/* Old kernels end a stack with an address of all ones. */
	if (!frame->name && (frame->address == ~0ULL || frame->address == ~0U)) {
		p->open = true;
		procstack_close(p);
		return;
	}
	if (procstack_starts_another(p, frame))
		procstack_close(p);
	if (!p->open && !cache_find(&p->leaves, span_of(frame->label)))
		cache_add(&p->leaves, span_of(frame->label), 0);
	p->open = true;
	p->leaves_kernel |= !!strstr(frame->label, "exit_to_user");
	if (!frame_is_noise(frame))
		loader_push(p->ldr, frame);
}

static void procstack_line(struct procstack *p, struct span line)
{
	struct frame frame;
	bool reliable;
	int pid;

	if (eat_file_name(&line, &pid)) {
		if (span_empty(line) || pid != p->task.pid)
			procstack_close(p);
		p->task.pid = pid;
	}
	if (!parse_frame(line, &frame, &reliable)) {
		procstack_close(p);
		loader_skip(p->ldr, line);
	} else if (reliable) {
		procstack_frame(p, frame_get(&frame));
	}
}

static void procstack_read(struct loader *ldr)
{
	struct procstack p = { ldr, .task = TASK_UNKNOWN };
	struct span line;

	while (input_line(&ldr->in, &line))
		procstack_line(&p, line);
	procstack_close(&p);
	cache_release(&p.leaves);
}

static const struct reader procstack_reader = {
	.name	= "procstack",
	.probe	= procstack_probe,
	.read	= procstack_read,
};

READER(procstack_reader);
