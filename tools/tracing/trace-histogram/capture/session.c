// SPDX-License-Identifier: GPL-2.0
#include <event-parse.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/intern.h"
#include "base/signals.h"
#include "capture/access.h"
#include "capture/callpath.h"
#include "capture/claim.h"
#include "capture/counter.h"
#include "capture/cpus.h"
#include "capture/kallsyms.h"
#include "capture/perf.h"
#include "capture/tracing.h"
#include "symbols/clock.h"

/* The longest sleep. It bounds how late a signal or a filling table is seen. */
#define TICK_MS		100
/* How often to look whether --pid has ended, or modules or CPUs have changed. */
#define CHECK_MS	250
/* The kernel waits for an RCU grace period to let go of each tracepoint. */
#define MANY_EVENTS	16

static struct session *current;

static void clean_up_at_exit(void)
{
	session_free(current);
}

struct session *session_new(const struct capture_opts *opts)
{
	struct session *session = xcalloc(1, sizeof(*session));
	static bool registered;

	signals_catch();
	if (!registered)
		registered = !atexit(clean_up_at_exit);
	session->opts = opts;
	session->wake_fd = -1;
	session->child_fd = -1;
	session->deadline_ns = ~0ULL;
	session->tep = tep_alloc();
	if (!session->tep) {
		diag_error("out of memory");
		exit(EXIT_FAILURE);
	}
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_long_size(session->tep, sizeof(long));
	tep_set_file_bigendian(session->tep, tep_is_bigendian());
	tep_set_local_bigendian(session->tep, tep_is_bigendian());
	current = session;
	return session;
}

static void prepare_slow_close(struct session *session)
{
	size_t nr = 0;

	for (size_t i = 0; i < session->nr_sources && session->enabled_ns; i++)
		nr += session->sources[i]->kind == SOURCE_TRACEPOINT;
	if (nr < MANY_EVENTS)
		return;
	if (session->backend == BACKEND_PERF && (session->user_quit || signals_stop_requested()))
		perf_hand_off(session->perf);
	else
		diag_note("waiting for the kernel to let go of %zu events, which it does one by one",
			  nr);
}

void session_free(struct session *session)
{
	if (!session)
		return;
	current = NULL;
	signals_hold();
	child_finish(&session->child);
	for_each_plugin(row) {
		if ((*row)->release)
			(*row)->release(session);
	}
	deadline_close(&session->deadline);
	prepare_slow_close(session);
	perf_close(session->perf);
	callpath_close(session->callpath);
	claim_release();
	signals_resume();

	if (session->child_fd >= 0)
		close(session->child_fd);
	for (size_t i = 0; i < session->nr_sources; i++)
		source_free(session->sources[i]);
	counter_free(session->counter);
	tasks_release(&session->tasks);
	repeats_release(&session->repeats);
	tep_free(session->tep);
	free(session->sources);
	free(session->online.items);
	free(session->cpus.items);
	free(session);
}

int session_exit_status(int err)
{
	if (!err || err == -EINTR)
		return EXIT_SUCCESS;
	return err == -EUSAGE ? EXIT_USAGE : EXIT_FAILURE;
}

bool session_follows_command(const struct session *session)
{
	const struct capture_opts *opts = session->opts;

	return opts->command && !opts->all && !opts->pids.nr && !opts->cgroups.nr;
}

bool session_has_targets(const struct session *session)
{
	return session_follows_command(session) || session->opts->pids.nr;
}

bool session_target_threads(const struct session *session, struct int_list *tids)
{
	const struct int_list *pids = &session->opts->pids;
	struct int_list threads = {};

	if (session_follows_command(session)) {
		int_list_add(tids, session->child.pid);
		return true;
	}
	for (size_t i = 0; i < pids->nr; i++)
		process_threads(pids->items[i], &threads);
	/* Two of the pids may be threads of one process. */
	for (size_t i = 0; i < threads.nr; i++)
		int_list_add(tids, threads.items[i]);
	free(threads.items);
	return pids->nr;
}

void session_tell_loss(struct session *session, const char *name, const char *what, int cpu,
		       u64 count)
{
	if (count && session->consumer->loss)
		session->consumer->loss(session->consumer, name, what, cpu, count);
}

void session_tell_untraced(struct session *session, size_t nr)
{
	if (session->model)
		model_add_loss(session->model, LOSS_UNTRACED,
			       "functions or events that the kernel refused to trace", nr);
}

static int refuse_cpu(int cpu)
{
	char *text = read_text_file("/sys/devices/system/cpu/online");

	diag_error("--cpu: CPU %d is not online; these are: %s", cpu,
		   text ? strtok(text, "\n") : "unknown");
	free(text);
	return -EUSAGE;
}

static int find_cpus(struct session *session)
{
	const struct int_list *asked = &session->opts->cpus;

	cpus_online(&session->online);
	for (size_t i = 0; i < asked->nr; i++) {
		if (!int_list_has(&session->online, asked->items[i]))
			return refuse_cpu(asked->items[i]);
	}
	for (size_t i = 0; i < session->online.nr; i++) {
		if (!asked->nr || int_list_has(asked, session->online.items[i]))
			int_list_append(&session->cpus, session->online.items[i]);
	}
	return 0;
}

static bool traces_functions(const struct session *session)
{
	for (size_t i = 0; i < session->nr_sources; i++) {
		if (session->sources[i]->kind == SOURCE_FUNCTIONS)
			return true;
	}
	return false;
}

static void check_ftrace_is_on(struct session *session)
{
	bool off = traces_functions(session) && !ftrace_is_enabled();

	session_tell_loss(session, LOSS_FTRACE_OFF,
			  "times that kernel.ftrace_enabled=0 stopped all counting of functions", -1,
			  off && !session->ftrace_was_off);
	session->ftrace_was_off = off;
}

static int check_pids(const struct capture_opts *opts)
{
	if ((opts->pids.nr || opts->filter_pids.nr) && !proc_is_ours()) {
		diag_error("pids cannot be used here: /proc belongs to another PID namespace; mount this one's, as 'unshare --mount-proc' does");
		return -ESRCH;
	}
	for (size_t i = 0; i < opts->pids.nr; i++) {
		if (!process_has_ended(opts->pids.items[i]))
			continue;
		diag_error("--pid: there is no process %d%s", opts->pids.items[i],
			   in_initial_pid_namespace() ? "" : " in this PID namespace");
		return -ESRCH;
	}
	for (size_t i = 0; i < opts->filter_pids.nr; i++) {
		if (process_has_ended(opts->filter_pids.items[i]))
			diag_warning("--filter-pids: there is no process %d",
				     opts->filter_pids.items[i]);
	}
	return 0;
}

/* Sets session->backend, and @why to what ruled out the callpath backend, if anything did. */
static int choose_backend(struct session *session, const char **why)
{
	enum backend_choice asked = session->opts->backend;
	const char *obstacle = session->model ? callpath_obstacle(session) : "single events";
	const char *insists = asked == BACKEND_CALLPATH ? "--backend callpath" :
							  session->needs_callpath;

	session->backend = BACKEND_PERF;
	if (insists && asked == BACKEND_PERF) {
		diag_error("the perf backend cannot serve %s; leave out --backend", insists);
		return -EUSAGE;
	}
	if (insists && obstacle) {
		diag_error("the callpath backend cannot serve %s; leave out %s to use perf",
			   obstacle, insists);
		return -EUSAGE;
	}
	if (asked == BACKEND_PERF)
		return 0;
	if (callpath_available()) {
		if (obstacle)
			*why = intern_printf("callpath cannot serve %s", obstacle);
		else
			session->backend = BACKEND_CALLPATH;
		return 0;
	}
	*why = tracing_available() ? "this kernel has no callpath tracer" :
		"tracefs is out of reach";
	if (!insists)
		return 0;
	if (tracing_open())
		return -EACCES;
	diag_error("%s needs the callpath tracer, which this kernel lacks (CONFIG_CALLPATH_TRACER); leave it out to use perf",
		   insists);
	return -EUSAGE;
}

static void remove_leftovers(void)
{
	struct sweep sweep = {};

	if (tracing_available() && !access(tracing_path("instances"), W_OK) &&
	    !claim_sweep(&sweep) && sweep.nr_removed)
		diag_note("removed %u leftover%s of a killed run", sweep.nr_removed,
			  plural(sweep.nr_removed));
}

static int session_prepare(struct session *session)
{
	int err = find_cpus(session) ?: check_pids(session->opts);

	for_each_plugin(row) {
		if (!err && (*row)->prepare)
			err = (*row)->prepare(session);
	}
	if (session->resolver && session->resolver->sideband)
		session->consumer->maps = true;
	repeats_prepare(session);
	return err ?: traces_functions(session) ? access_check_ftrace() : 0;
}

static int session_open(struct session *session)
{
	int err = 0;

	/* First, so that the waiting child holds nothing of ours. */
	if (session->opts->command)
		err = child_fork(&session->child, session->opts->command, session->mute_command);
	if (!err && session->child.pid)
		session->child_fd = syscall(SYS_pidfd_open, session->child.pid, 0);
	remove_leftovers();

	if (!err && session->backend == BACKEND_CALLPATH)
		err = callpath_open(session);
	if (!err && (session->backend == BACKEND_PERF || session->consumer->maps))
		err = perf_open(session);
	for_each_plugin(row) {
		if (!err && (*row)->setup)
			err = (*row)->setup(session);
	}
	return err;
}

static void announce(const struct session *session, const char *why)
{
	const struct capture_opts *opts = session->opts;
	bool endless = !opts->command && !opts->duration_ms && !opts->max_events;

	diag_note("using the %s backend%s%s", session->backend == BACKEND_PERF ? "perf" : "callpath",
		  why && session->model ? intern_printf(" (%s)", why) : "",
		  endless && isatty(STDERR_FILENO) ? "; Ctrl-C ends the run" : "");
}

int session_start(struct session *session, struct consumer *consumer)
{
	const char *why = NULL;
	int err;

	session->consumer = consumer;
	err = session_prepare(session) ?: choose_backend(session, &why) ?: session_open(session);
	if (!err && consumer->ready)
		consumer->ready(consumer);
	if (!err && signals_stop_requested())
		err = -EINTR;
	if (!err && session->perf)
		err = perf_start(session->perf);
	if (!err && session->callpath)
		err = callpath_start(session->callpath);
	if (err)
		return err;
	session->enabled_ns = clock_ns(CLOCK_MONOTONIC);
	if (session->opts->duration_ms) {
		session->deadline_ns = session->enabled_ns + session->opts->duration_ms * 1000000;
		deadline_set(&session->deadline, session->deadline_ns);
	}
	/* Only now, so that a script can wait for this line. */
	announce(session, why);
	session->start_ms = now_ms();
	session->checked_ms = session->start_ms;
	err = session->child.pid ? child_exec(&session->child) : 0;
	session->running = !err;
	return err;
}

int session_start_counting(struct session *session)
{
	session->counter = counter_new(session);
	return session_start(session, &session->counter->consumer);
}

static void session_wait(struct session *session, int timeout_ms)
{
	size_t nr_rings = session->perf ? session->perf->nr_rings : 0;
	struct pollfd *fds = xcalloc(nr_rings + 3, sizeof(*fds));

	for (size_t i = 0; i < nr_rings; i++)
		fds[i] = (struct pollfd){ session->perf->rings[i]->fd, POLLIN };
	fds[nr_rings] = (struct pollfd){ session->child_fd, POLLIN };
	fds[nr_rings + 1] = (struct pollfd){ session->wake_fd, POLLIN };
	fds[nr_rings + 2] = (struct pollfd){ session->perf ? session->perf->cpu_watch : -1, POLLIN };
	poll(fds, nr_rings + 3, timeout_ms);
	free(fds);
}

static bool pids_have_ended(const struct int_list *pids)
{
	for (size_t i = 0; i < pids->nr; i++) {
		if (!process_has_ended(pids->items[i]))
			return false;
	}
	return pids->nr;
}

static u64 time_left(const struct session *session)
{
	u64 duration = session->opts->duration_ms;

	return duration ? duration - min(duration, now_ms() - session->start_ms) : ~0ULL;
}

static bool session_is_over(struct session *session)
{
	return !session->running || session->ended || session->error || signals_stop_requested() ||
	       !time_left(session) || child_has_ended(&session->child);
}

bool session_poll(struct session *session, int timeout_ms)
{
	u64 longest = min(timeout_ms, TICK_MS);
	bool checks;

	if (session_is_over(session))
		return false;
	session_wait(session, min(time_left(session), longest));
	if (session_is_over(session))
		return false;
	checks = now_ms() - session->checked_ms >= CHECK_MS;
	if (checks) {
		session->checked_ms = now_ms();
		if (!session->opts->command && pids_have_ended(&session->opts->pids))
			return false;
		if (session->backend == BACKEND_PERF)
			kallsyms_refresh();
		check_ftrace_is_on(session);
	}
	if (session->perf) {
		perf_read(session->perf);
		session->error = perf_tend(session->perf, checks);
	}
	if (session->callpath && !session->error)
		session->error = callpath_tend(session->callpath);
	for_each_plugin(row) {
		if (!session->error && (*row)->tick)
			session->error = (*row)->tick(session);
	}
	return !session->ended && !session->error;
}

void session_sync(struct session *session)
{
	if (!session->running)
		return;
	if (session->perf) {
		perf_read(session->perf);
		perf_tell_misses(session->perf);
	}
	if (session->callpath && !session->error)
		session->error = callpath_drain(session->callpath);
}

void session_clear(struct session *session)
{
	session_sync(session);
	counter_forget(session->counter);
	model_clear(session->model);
}

int session_stop(struct session *session)
{
	int err = 0;

	if (!session->running)
		return session->error;
	session->running = false;
	if (session->callpath)
		err = callpath_stop(session->callpath);
	if (session->perf)
		perf_stop(session->perf);
	if (session->callpath)
		err = callpath_drain(session->callpath) ?: err;
	session->error = session->error ?: err;
	check_ftrace_is_on(session);
	for_each_plugin(row) {
		if ((*row)->stopped)
			(*row)->stopped(session);
	}
	child_stop(&session->child);
	return session->error;
}
