// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "capture/bpf/marks.h"
#include "host/proc.h"

static void set_mark(struct state *state, u32 tid, bool marked)
{
	u64 *word = &state->marks[tid / 64 % PID_WORDS], bit = 1ULL << tid % 64;

	if (marked)
		__atomic_or_fetch(word, bit, __ATOMIC_SEQ_CST);
	else
		__atomic_and_fetch(word, ~bit, __ATOMIC_SEQ_CST);
}

/* The marks go by the kernel's own ids, which a PID namespace hides. */
static void set_in_namespace(const struct loader *loader, const struct int_list *tids, bool marked)
{
	const u32 *local = loader->ids->of;
	bool *listed = xcalloc(MAX_PIDS, sizeof(*listed));

	for (size_t i = 0; i < tids->nr; i++)
		listed[tids->items[i] % MAX_PIDS] = true;
	for (u32 tid = 1; tid < MAX_PIDS && tids->nr; tid++) {
		if (local[tid] && listed[local[tid]])
			set_mark(loader->state, tid, marked);
	}
	free(listed);
}

static void set_counted(const struct loader *loader, const struct settings *settings,
			const struct int_list *tids, bool counted)
{
	bool marked = counted == settings->marked_count;

	if (settings->in_namespace)
		set_in_namespace(loader, tids, marked);
	for (size_t i = 0; i < tids->nr && !settings->in_namespace; i++)
		set_mark(loader->state, tids->items[i], marked);
}

int marks_set(const struct loader *loader, const struct settings *settings,
	      const struct targets *targets, int helper)
{
	struct int_list only = {}, except = {};
	int err = targets->command ? 0 : targets_threads(targets, &only);

	for (size_t i = 0; i < targets->filter_pids.nr; i++)
		proc_threads(targets->filter_pids.items[i], &except);
	int_list_append(&except, getpid());
	if (helper)
		int_list_append(&except, helper);
	set_counted(loader, settings, &only, true);
	set_counted(loader, settings, &except, false);
	free(only.items);
	free(except.items);
	return err;
}
