// SPDX-License-Identifier: GPL-2.0
#include "base/diag.h"
#include "base/errnos.h"
#include "capture/bpf/visit.h"
#include "capture/bpf/words.h"
#include "capture/stack.h"

static int compare_tids(const void *left, const void *right)
{
	const struct visited *a = left, *b = right;

	return a->tid - b->tid;
}

int visit_tasks(struct visit *visit, const struct loader *loader)
{
	struct buffer output = {};
	int err = programs_visit(&loader->programs, VISIT_PROGRAM, &output);

	if (err)
		diag_error("cannot look at the tasks' stacks: %s", error_text(-err));
	*visit = (struct visit){ (void *)output.data, output.len / sizeof(*visit->tasks) };
	if (visit->nr)
		qsort(visit->tasks, visit->nr, sizeof(*visit->tasks), compare_tids);
	return err;
}

const struct visited *visit_find(const struct visit *visit, u32 tid)
{
	return visit->nr ? bsearch(&(struct visited){ .tid = tid }, visit->tasks, visit->nr,
				   sizeof(*visit->tasks), compare_tids) : NULL;
}

void visit_name(const struct session *session, const struct visited *task, u32 first,
		struct hook hook, struct hit *hit)
{
	u64 ips[MAX_FRAMES + 1] = { hook.probe ? hook.probe->at : 0 };
	struct sample sample = {
		.source		= hook.source,
		.ip		= ips[0],
		.kernel_ips	= ips,
		.nr_kernel	= 1 + task->nr_frames - first,
	};

	memcpy(ips + 1, task->frames + first, (task->nr_frames - first) * sizeof(*ips));
	hit->task = (struct task){ *task->comm ? words_comm(task->comm) : NULL,
				   task->pid, task->cpu };
	stack_name(session, &sample, hit);
}
