// SPDX-License-Identifier: GPL-2.0
/* --latency and --errors: the hooks at returns, the names of errors, and the calls still open. */
#include <bpf/bpf.h>
#include <signal.h>

#include "base/diag.h"
#include "base/errnos.h"
#include "base/intern.h"
#include "capture/bpf/paths.h"
#include "capture/bpf/visit.h"
#include "capture/kprobes.h"
#include "host/clock.h"
#include "host/kernel.h"
#include "model/noise.h"

#include "capture/bpf/calls.skel.h"

/* How many calls kretprobes can have open: those of one function, and about those of all. */
#define MAX_ACTIVE		4096
#define ALL_ACTIVE		(128 << 10)
#define MEMORY_PER_CALL		(128 << 10)
#define UNTRACKED_CALLS		"calls that found the table of open calls full; raise --table-kb"

static struct kprobes kprobes;
static struct visit at_start;

static const char *calls_plan(struct hooks *hooks, const struct session *session)
{
	struct settings *settings = &hooks->settings;

	settings->errors = session->opts->measure == KIND_ERRORS;
	for (u32 slot = 0; slot <= SLOT_MULTI; slot++)
		settings->slots[slot].has_tag = true;
	settings->slots[SLOT_MULTI].regs = REGS_AT_RETURN;
	hooks->has_returns = true;
	hooks->has_sums = !settings->errors;
	hooks_size_ledger(hooks, session, MEMORY_PER_CALL);
	if (!settings->errors)
		hooks_use(hooks, (struct use){ VISIT_PROGRAM, NOT_ATTACHED });
	return NULL;
}

static int attach_kprobes(struct paths *paths, struct event_source *source, const char *program)
{
	int err = kprobes_create(&kprobes, paths->session, source);

	if (err)
		return err;
	err = programs_attach_event(&paths->loader->programs, program, source);
	if (err && err != -EINTR)
		diag_error("the kernel refused to attach the BPF program to kprobes: %s",
			   error_text(-err));
	return err;
}

static int calls_open(struct paths *paths)
{
	struct event_source *entries = paths->session->plain_functions, returns;
	int err;

	if (!paths->hooks->needs_kprobes)
		return 0;
	err = attach_kprobes(paths, entries, "th_kprobes");
	if (err)
		return err;
	returns = *entries;
	returns.probe_type =
		intern_printf("r%zu", min_t(size_t, MAX_ACTIVE, ALL_ACTIVE / entries->nr_probes));
	returns.probes = memcpy(xcalloc(entries->max_probes, sizeof(*entries->probes)),
				entries->probes, entries->nr_probes * sizeof(*entries->probes));
	err = attach_kprobes(paths, &returns, "th_kretprobes");
	free(returns.probes);
	kprobes_tell_refused(&kprobes, paths->session);
	return err;
}

static int tell_results(const struct paths *paths, const struct event_source *source)
{
	int map = loader_map(paths->loader, "th_results"), err = 0;

	for_each_probe(probe, source) {
		u32 word = probe->at + paths->hooks->settings.text_shift;
		u32 result = probe->result;

		err = err ?: bpf_map_update_elem(map, &word, &result, BPF_ANY);
	}
	if (err)
		diag_error("cannot tell the BPF program what functions return: %s",
			   error_text(-err));
	return err;
}

static int errors_open(struct paths *paths)
{
	int err = calls_open(paths);

	for (size_t i = 0; i < paths->session->nr_sources && !err; i++)
		err = tell_results(paths, paths->session->sources[i]);
	return err;
}

/* Only kprobes let a module go, and they come back with it, at other addresses. */
static void calls_renew(struct paths *paths)
{
	if (!paths->hooks->needs_kprobes)
		return;
	source_locate_probes(paths->session->plain_functions);
	if (paths->hooks->settings.errors)
		tell_results(paths, paths->session->plain_functions);
}

static void errors_shape(struct named_path *path, const struct raw_path *raw,
			 const struct session *session)
{
	u32 error = raw->tag & ~TAG_ORIGIN;
	const struct label *labels =
		labels_add(NULL, LABEL_ORIGIN, raw->tag & TAG_ORIGIN ? "yes" : "no");

	path->hit.task.labels = labels_add(labels, LABEL_ERRNO,
					   error == ERRNO_NULL ? "NULL" : error_name(error));
}

static int errors_snapshot(struct paths *paths, bool is_last)
{
	kprobes_tell_misses(&kprobes, paths->session);
	return 0;
}

/* Its id in our PID namespace; 0 for an idle task, or one outside. */
static int local_tid(const struct paths *paths, u32 tid)
{
	const u32 *local = paths->loader->ids->of;

	return paths->hooks->settings.in_namespace ? local[tid & CALL_TID] : tid & CALL_TID;
}

/* A task that exits inside a call leaves its record. */
static void calls_tend(struct paths *paths)
{
	struct record *record;
	u64 *key;

	for_each_record(paths->loader, key, record) {
		struct record call = record_copy(record);
		int tid = local_tid(paths, call.tid);

		if (call.ref && !(call.tid & CALL_RETURNED_LATE) && tid && kill(tid, 0) &&
		    errno == ESRCH)
			record_remove(key, record, &call);
	}
}

static int latency_start(struct paths *paths)
{
	return visit_tasks(&at_start, paths->loader);
}

struct open_call {
	u32 tid;
	u64 sp;
	u64 since_ns;
	struct hook hook;
};

/* By task, and the outermost first. */
static int compare_calls(const void *left, const void *right)
{
	const struct open_call *a = left, *b = right;

	return (int)(a->tid - b->tid) ?: (a->sp < b->sp) - (a->sp > b->sp);
}

static bool is_on_trampoline(const struct hooks *hooks, const struct probe *probe)
{
	for (u32 slot = 0; slot < NR_FUNCTION_SLOTS; slot++) {
		if (hooks->of_slot[slot].probe == probe)
			return hooks->of_slot[slot].kind == HOOK_FENTRY;
	}
	return false;
}

/* Does its whole stack show that it is in no call through a trampoline? */
static bool has_no_trampoline(const struct visited *task)
{
	for (u32 i = 0; i < task->nr_frames; i++) {
		const char *name = kernel_frame(task->frames[i], true)->name;

		if (!name || span_starts(span_of(name), "bpf_trampoline_"))
			return false;
	}
	return task->wait_kind != NR_WAIT_KINDS && task->nr_frames &&
	       task->nr_frames < MAX_FRAMES &&
	       name_is_kernel_root(kernel_frame(task->frames[task->nr_frames - 1], true)->name);
}

/* The open calls of tasks. @visit, which began at @visit_ns, shows which have returned unseen. */
static size_t gather_calls(struct paths *paths, const struct visit *visit, u64 visit_ns,
			   struct open_call **calls)
{
	const struct hooks *hooks = paths->hooks;
	size_t nr = 0, max = 0;
	struct record *record;
	u64 *key;

	for_each_record(paths->loader, key, record) {
		u64 seen = *key;
		struct record call = record_copy(record);
		struct hook hook = hook_at(paths->session,
					   words_address(&hooks->settings, call.ref));
		const struct visited *task = visit_find(visit, call.tid);

		if (!hook.probe || !local_tid(paths, call.tid) || (call.tid & CALL_IN_INTERRUPT))
			continue;
		if (task && call.since_ns < visit_ns && is_on_trampoline(hooks, hook.probe) &&
		    has_no_trampoline(task)) {
			__atomic_add_fetch(&paths->loader->state->statistics.unreturned,
					   record_remove(key, record, &call), __ATOMIC_RELAXED);
			continue;
		}
		array_reserve(*calls, max, nr + 1);
		(*calls)[nr++] = (struct open_call){
			call.tid & CALL_TID, CALL_KEY(seen, call.ref), call.since_ns, hook
		};
	}
	if (nr)
		qsort(*calls, nr, sizeof(**calls), compare_calls);
	return nr;
}

static struct hook hook_of_frame(const struct session *session, u64 ip)
{
	const struct frame *frame = kernel_frame(ip, true);

	return hook_at(session, frame->name ? frame->address - frame->offset : 0);
}

/*
 * Move *@next, which begins past the outermost frame, inwards to the next call of @probe's
 * function. Returns the index of its caller. One that has jumped on leaves no frame.
 */
static u32 find_callers(const struct session *session, const struct visited *task, u32 *next,
			const struct probe *probe)
{
	for (u32 at = *next; at--;) {
		if (hook_of_frame(session, task->frames[at]).probe != probe)
			continue;
		/*
		 * Under a trampoline, the function has one frame at its hook and one in its body.
		 */
		*next = at >= 2 && task->frames[at] - probe->at <= HOOK_REACH ? at - 2 : at;
		return at + 1;
	}
	return task->nr_frames;
}

static void add_open(struct paths *paths, const struct visited *task, u32 callers, struct hook hook,
		     u64 since_ns, const struct label *labels)
{
	const struct frame *frames[SAMPLE_MAX_FRAMES];
	u64 end = paths_end_ns(paths), age = end - min(since_ns, end - 1);
	struct hit hit = { .frames = frames, .open = true,
			   .measures = measures_in_bucket(1, age, age) };

	if (age < paths->hooks->settings.min_ns)
		return;
	visit_name(paths->session, task, callers, hook, &hit);
	hit.task.cpu = -1;
	hit.task.labels = labels;
	model_add(paths->session->model, &hit);
}

/* No hook has seen the calls of a task that has not run since before the start. */
static void add_early_calls(struct paths *paths, const struct visited *task)
{
	const struct visited *then = visit_find(&at_start, task->tid);

	if (!then || then->nr_switches != task->nr_switches || then->wait_kind == NR_WAIT_KINDS ||
	    task->wait_kind == NR_WAIT_KINDS)
		return;
	for (u32 at = 0; at < task->nr_frames; at++) {
		struct hook hook = hook_of_frame(paths->session, task->frames[at]);

		if (hook.probe)
			add_open(paths, task, at + 1, hook, paths->loader->state->start_ns,
				 labels_add(NULL, "began", "before"));
	}
}

static int latency_snapshot(struct paths *paths, bool is_last)
{
	u64 visit_ns = clock_ns(CLOCK_MONOTONIC);
	struct open_call *calls = NULL;
	struct visit now;
	int err = visit_tasks(&now, paths->loader);
	size_t nr = gather_calls(paths, &now, visit_ns, &calls);
	u32 next = 0;

	kprobes_tell_misses(&kprobes, paths->session);
	model_forget_open(paths->session->model);
	for (size_t i = 0; i < nr; i++) {
		const struct visited gone = { .pid = local_tid(paths, calls[i].tid) };
		const struct visited *task = visit_find(&now, calls[i].tid) ?: &gone;

		if (!i || calls[i].tid != calls[i - 1].tid)
			next = task->nr_frames;
		add_open(paths, task,
			 find_callers(paths->session, task, &next, calls[i].hook.probe),
			 calls[i].hook, calls[i].since_ns, NULL);
	}
	for (size_t i = 0, call = 0; i < now.nr; i++) {
		while (call < nr && calls[call].tid < now.tasks[i].tid)
			call++;
		if (call == nr || calls[call].tid != now.tasks[i].tid)
			add_early_calls(paths, &now.tasks[i]);
	}
	free(now.tasks);
	free(calls);
	return err;
}

static void calls_close(void)
{
	kprobes_tell_removal(&kprobes);
	kprobes_remove(&kprobes);
	free(at_start.tasks);
}

const struct gauge latency_gauge = {
	.object		= calls_program__elf_bytes,
	.untracked	= UNTRACKED_CALLS,
	.plan		= calls_plan,
	.open		= calls_open,
	.start		= latency_start,
	.tend		= calls_tend,
	.renew		= calls_renew,
	.snapshot	= latency_snapshot,
	.close		= calls_close,
};

const struct gauge errors_gauge = {
	.object		= calls_program__elf_bytes,
	.untracked	= UNTRACKED_CALLS,
	.plan		= calls_plan,
	.open		= errors_open,
	.tend		= calls_tend,
	.renew		= calls_renew,
	.shape		= errors_shape,
	.snapshot	= errors_snapshot,
	.close		= calls_close,
};
