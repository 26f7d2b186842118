// SPDX-License-Identifier: GPL-2.0
/* The sources behind system calls: two tracepoints for the registers, and probes for names. */
#include "base/intern.h"
#include "events/plan.h"
#include "events/probes.h"
#include "host/tracing.h"

static const struct stack_view no_stack;

static bool same_view(const struct stack_view *a, const struct stack_view *b)
{
	return a && b && a->shown == b->shown && a->call_graph == b->call_graph && a->max == b->max;
}

/* A kernel filter for the numbers in @set, as ranges; NULL if that is all of them. */
static const char *filter_for(const bool set[SYSCALL_SLOTS], bool also_negative)
{
	const char *terms = "";

	if (!memchr(set, false, SYSCALL_SLOTS))
		return NULL;
	for (int first = 0, last; first < SYSCALL_SLOTS; first = last + 1) {
		for (last = first; set[last] && last < MAX_SYSCALLS && set[last + 1];)
			last++;
		if (!set[first])
			continue;
		if (last == MAX_SYSCALLS)
			terms = intern_printf("%s||id>=%d", terms, first);
		else if (first == last)
			terms = intern_printf("%s||id==%d", terms, first);
		else
			terms = intern_printf("%s||(id>=%d&&id<=%d)", terms, first, last);
	}
	if (also_negative || set[MAX_SYSCALLS])
		terms = intern_printf("%s||id<0", terms);
	return intern(terms + strlen("||"));
}

static int add_raw_source(struct plan *plan, enum tap_kind kind, const char *filter,
			  struct stack_view stack)
{
	struct session *session = plan->session;
	struct event_source *source = source_new(session, SOURCE_TRACEPOINT);

	source->system = intern("raw_syscalls");
	source->event = intern(kind == TAP_SYS_ENTER ? "sys_enter" : "sys_exit");
	source->name = intern_printf("%s:%s", source->system, source->event);
	source->filter = filter;
	/* A call may return on another CPU than it began on. */
	source->all_cpus = true;
	source->user_abi = true;
	plan_tap(plan, kind, stack);
	return source_load_format(session, source);
}

/* A perf event has one stack setting, so add a sys_enter source for each setting in use. */
static int add_entries(struct plan *plan, const struct stack_view *views[SYSCALL_SLOTS])
{
	int err = 0;

	for (int first = 0; first < SYSCALL_SLOTS && !err; first++) {
		const struct stack_view *view = views[first];
		bool set[SYSCALL_SLOTS] = {};

		if (!view)
			continue;
		for (int i = first; i < SYSCALL_SLOTS; i++) {
			set[i] = same_view(views[i], view);
			views[i] = set[i] ? NULL : views[i];
		}
		err = add_raw_source(plan, TAP_SYS_ENTER, filter_for(set, false), *view);
	}
	return err;
}

static void add_copying_probes(struct plan *plan)
{
	bool execs = false, sends = false, peers = false;

	for (long i = 0; i < MAX_SYSCALLS; i++) {
		peers |= plan->syscalls[i] && syscall_get(i)->peers;
		if (!plan->syscalls[i] || !syscall_get(i)->copied)
			continue;
		if (syscall_get(i)->role == ROLE_EXEC)
			execs = true;
		else if (span_starts(span_of(syscall_name(i)), "send"))
			sends = true;
		else if (sockaddr_probe_add(plan->session, syscall_name(i)))
			plan->copies = true;
	}
	if (sends && sockaddr_probe_add(plan->session, "sendmsg"))
		plan->copies = true;
	plan_tap(plan, TAP_SOCKADDR, no_stack);
	if (peers)
		peer_probe_add(plan->session);
	plan_tap(plan, TAP_PEER, no_stack);
	if (execs && argv_probe_add(plan->session))
		plan->copies = true;
	plan_tap(plan, TAP_ARGV, no_stack);
}

/* Is @call needed to decode others, even if it is not shown? */
static bool must_follow(const struct plan *plan, const struct syscall *call)
{
	/* These return under another number, and would be taken for that call. */
	if (call->role == ROLE_SIGRETURN || call->role == ROLE_EXEC)
		return plan->syscalls[MAX_SYSCALLS];
	return plan->follows_descriptors && call->role >= ROLE_OPEN &&
	       call->role <= ROLE_CLOSE_RANGE;
}

int plan_syscall_sources(struct plan *plan)
{
	const struct stack_view *views[SYSCALL_SLOTS];
	bool returns[SYSCALL_SLOTS] = {}, sigreturn = false;
	int err;

	if (!plan_has_syscalls(plan))
		return 0;
	for (long i = 0; i < SYSCALL_SLOTS; i++) {
		views[i] = plan->syscalls[i];
		if (views[i] && syscall_name(i)) {
			plan->wants_paths |= !plan->counts_only && syscall_get(i)->paths;
			plan->follows_descriptors |= !plan->counts_only && syscall_get(i)->fds;
			sigreturn |= syscall_get(i)->role == ROLE_SIGRETURN;
		}
	}
	for (long i = 0; i < SYSCALL_SLOTS; i++) {
		const struct syscall *call = syscall_name(i) ? syscall_get(i) : NULL;

		if (!views[i] && call && must_follow(plan, call))
			views[i] = &no_stack;
		returns[i] = views[i] || (call && call->role == ROLE_EXEC && plan->wants_paths);
	}

	err = tracing_open() ?: add_entries(plan, views) ?:
	      add_raw_source(plan, TAP_SYS_EXIT, filter_for(returns, sigreturn), no_stack);
	if (!err && (plan->wants_paths || plan->follows_descriptors))
		plan->paths = path_probe_add(plan->session);
	plan_tap(plan, TAP_PATH, no_stack);
	if (!err && plan->follows_descriptors)
		plan->new_fds = fd_probe_add(plan->session);
	plan_tap(plan, TAP_NEW_FD, no_stack);
	if (!err && !plan->counts_only)
		add_copying_probes(plan);
	return err;
}
