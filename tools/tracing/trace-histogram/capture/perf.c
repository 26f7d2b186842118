// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/diag.h"
#include "capture/access.h"
#include "capture/attr.h"
#include "capture/cgroups.h"
#include "capture/cpus.h"
#include "capture/kallsyms.h"
#include "capture/kprobes.h"
#include "capture/perf.h"
#include "capture/tracing.h"
#include "symbols/clock.h"

/* The command was forked before this, and keeps the limit that it was meant to have. */
static void raise_file_limit(void)
{
	rlim_t most = read_sysctl("fs/nr_open", 0);
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	/* Only root may go past the hard limit. */
	if (most <= limit.rlim_max || setrlimit(RLIMIT_NOFILE, &(struct rlimit){ most, most }))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

/* Returns 0 if a dummy event can be opened so, or -errno. */
static int try_open(int pid, int cpu, u64 read_format)
{
	struct perf_event_attr attr = attr_dummy();
	int fd;

	attr.read_format = read_format;
	fd = attr_open(&attr, pid, cpu, 0);
	return fd < 0 ? fd : close(fd);
}

/* Ahead of the slow work, which a refusal would otherwise trip with a lesser cause. */
static int check_access(struct perf *perf)
{
	int err = try_open(0, -1, 0);

	if (err)
		return access_explain_perf("open a perf event", err);
	perf->counts_lost = !try_open(0, -1, PERF_FORMAT_LOST);
	err = try_open(-1, perf->session->online.items[0], 0);
	perf->may_open_cpus = err != -EACCES && err != -EPERM;
	return 0;
}

static int sources_prepare(struct perf *perf)
{
	struct session *session = perf->session;
	int err = 0;

	for (size_t i = 0; i < session->nr_sources && !err; i++) {
		struct event_source *source = session->sources[i];

		if (source->stack)
			err = kallsyms_load();
		if (!err && (source->kind == SOURCE_FUNCTIONS || source->kind == SOURCE_KPROBE))
			err = kprobes_create(session, source);
		if (!err && (source->format || !source->optional))
			err = source_find_weight(session, source);
		/* The entry still has the pid of a task that has been reaped. */
		source->raw |= source->format && (perf->sideband || session_has_targets(session));
		err = err ?: attr_for_source(session, source);
	}
	if (!err)
		kprobes_tell_refused(session);
	return err;
}

/* Does it fire only while a task runs its own code or system calls? */
static bool fires_in_plain_context(const struct event_source *source)
{
	if (source->kind == SOURCE_TRACEPOINT)
		return !strcmp(source->system, "syscalls") || !strcmp(source->system, "raw_syscalls");
	return source->kind != SOURCE_FUNCTIONS && source->kind != SOURCE_TIMER;
}

/*
 * They cost other tasks nothing, and survive a CPU's going offline. Several threads
 * will not do, as one that has no events yet could start another.
 */
static bool wants_thread_events(const struct perf *perf)
{
	const struct session *session = perf->session;

	for (size_t i = 0; i < session->nr_sources && session->backend == BACKEND_PERF; i++) {
		if (!fires_in_plain_context(session->sources[i]))
			return false;
	}
	return perf->threads.nr == 1;
}

static int targets_find(struct perf *perf)
{
	const struct session *session = perf->session;

	if (!session_has_targets(session))
		return cgroups_open(&session->opts->cgroups, &perf->cgroups);
	window_begin(&perf->window);
	if (session_target_threads(session, &perf->threads) && !perf->threads.nr) {
		diag_error("--pid: the processes have exited");
		return -ESRCH;
	}
	if (!perf->may_open_cpus || wants_thread_events(perf))
		return 0;
	if (session->backend == BACKEND_PERF)
		window_finish(&perf->window, &perf->threads);
	perf->threads.nr = 0;
	perf->follows = true;
	perf->sideband = true;
	return 0;
}

/* A thread's events cannot be added to the children that it has by then, so none come later. */
static int cpus_open(struct perf *perf)
{
	struct int_list cpus = {};
	int err = 0;

	if (perf->threads.nr)
		cpus_present(&cpus);
	for (size_t i = 0; i < perf->session->online.nr; i++)
		int_list_add(&cpus, perf->session->online.items[i]);
	for (size_t i = 0; i < cpus.nr && !err; i++)
		err = perf_cpu_open(perf, cpus.items[i]);
	free(cpus.items);
	return err;
}

static int tell_unsampled(struct session *session)
{
	size_t nr_unsampled = 0;

	for (size_t i = 0; i < session->nr_sources; i++)
		nr_unsampled += session->sources[i]->unsampled;
	if (nr_unsampled && nr_unsampled == session->nr_sources) {
		diag_error("the kernel does not let perf sample %s; choose another event",
			   source_title(session->sources[0]));
		return -EPERM;
	}
	for (size_t i = 0; i < session->nr_sources; i++) {
		if (session->sources[i]->unsampled)
			diag_warning("leaving out %s, which the kernel does not let perf sample",
				     source_title(session->sources[i]));
	}
	session_tell_untraced(session, nr_unsampled);
	return 0;
}

int perf_open(struct session *session)
{
	const struct consumer *consumer = session->consumer;
	struct perf *perf = xcalloc(1, sizeof(*perf));
	int err;

	session->perf = perf;
	perf->session = session;
	perf->own_pid = getpid();
	perf->knows_global_pids = in_initial_pid_namespace();
	perf->sideband = consumer->names || consumer->maps || consumer->data_maps ||
			 session->opts->filter_pids.nr;
	perf->cpu_watch = cpus_watch();

	raise_file_limit();
	err = check_access(perf);
	/* Before kallsyms is read, so that each BPF program is either in it or told of. */
	for (size_t i = 0; i < session->online.nr && !err; i++) {
		int cpu = session->online.items[i];

		perf_cpu(perf, cpu)->plug = cpu_plug_id(cpu);
		err = perf_cpu_watch_symbols(perf, cpu);
	}
	if (!err && session->backend == BACKEND_PERF)
		err = sources_prepare(perf);
	return err ?: targets_find(perf) ?: cpus_open(perf) ?: tell_unsampled(session);
}

static void perf_learn_tasks(struct perf *perf)
{
	struct session *session = perf->session;
	const struct capture_opts *opts = session->opts;

	perf->start_ticks = tasks_ticks();
	if (perf->follows && session_follows_command(session))
		perf->waiting_pid = session->child.pid;
	for (size_t i = 0; i < opts->pids.nr; i++)
		tasks_mark_process(&session->tasks, opts->pids.items[i], TASK_FOLLOWED);
	for (size_t i = 0; i < opts->filter_pids.nr; i++)
		tasks_mark_process(&session->tasks, opts->filter_pids.items[i], TASK_EXCLUDED);
	if (!session->consumer->names || !proc_is_ours())
		return;
	if (!session_has_targets(session))
		tasks_scan(&session->tasks, -1);
	for (size_t i = 0; i < opts->pids.nr; i++)
		tasks_scan(&session->tasks, opts->pids.items[i]);
}

/* Start either the sources or the side-band, from perf->fds[@first] on. */
static int perf_enable(struct perf *perf, size_t first, bool sources)
{
	bool at_exec = session_follows_command(perf->session);

	for (struct perf_fd *entry = perf->fds + first; entry < perf->fds + perf->nr_fds; entry++) {
		if (!!entry->source == sources && !(entry->of_thread && at_exec) &&
		    ioctl(entry->fd, PERF_EVENT_IOC_ENABLE, 0))
			return access_explain_perf("start a perf event", -errno);
	}
	return 0;
}

static int widen_if_spent(struct perf *perf)
{
	size_t first = perf->nr_fds;
	int err = 0;

	if (!perf->window.spent || perf->widened_ns)
		return 0;
	for (size_t cpu = 0; cpu < perf->max_cpus && !err; cpu++)
		err = perf->cpus[cpu].plug ? perf_cpu_widen(perf, cpu) : 0;
	err = err ?: perf_enable(perf, first, true);
	perf->widened_ns = clock_ns(CLOCK_MONOTONIC);
	return err;
}

int perf_start(struct perf *perf)
{
	struct resolver *resolver = perf->session->resolver;
	int err = perf_enable(perf, 0, false);

	/* In between, so that every task is either seen here or told of later. */
	perf_learn_tasks(perf);
	if (resolver && resolver->start)
		resolver->start(resolver);
	window_catch_up(&perf->window);
	return err ?: perf_enable(perf, 0, true) ?: widen_if_spent(perf);
}

static int cpu_reopen(struct perf *perf, int cpu)
{
	size_t first = perf->nr_fds;
	int err;

	perf_cpu_close_dead(perf, cpu);
	err = perf_cpu_watch_symbols(perf, cpu);
	if (!err && !perf->threads.nr)
		err = perf_cpu_open(perf, cpu);
	return err ?: perf_enable(perf, first, false) ?: perf_enable(perf, first, true);
}

/* The kernel opens no event on a CPU that is offline, so one that comes up runs ahead of us. */
static void tell_cpu_gap(struct perf *perf, int cpu)
{
	const struct int_list *traced = &perf->session->opts->cpus;

	if (perf_cpu(perf, cpu)->has_thread_events ||
	    (!perf->sideband && traced->nr && !int_list_has(traced, cpu)))
		return;
	session_tell_loss(perf->session, LOSS_HOTPLUG,
			  "times that a CPU came online, and ran before it could be traced", cpu, 1);
	if (perf->sideband)
		perf_tell_gap(perf, clock_ns(CLOCK_MONOTONIC));
}

static int follow_cpus(struct perf *perf, bool thorough)
{
	struct int_list arrived = {}, online = {};
	int err = 0;

	cpus_arrived(perf->cpu_watch, &arrived);
	if (arrived.nr || thorough)
		cpus_online(&online);
	for (size_t i = 0; i < online.nr && !err; i++) {
		int cpu = online.items[i];
		u64 plug = cpu_plug_id(cpu);

		if (plug == perf_cpu(perf, cpu)->plug)
			continue;
		perf_cpu(perf, cpu)->plug = plug;
		if (!perf->stopped)
			err = cpu_reopen(perf, cpu);
		if (perf_cpu(perf, cpu)->plug)
			tell_cpu_gap(perf, cpu);
	}
	for (size_t i = 0; i < arrived.nr; i++) {
		if (!int_list_has(&online, arrived.items[i]))
			tell_cpu_gap(perf, arrived.items[i]);
	}
	free(arrived.items);
	free(online.items);
	return err;
}

int perf_tend(struct perf *perf, bool thorough)
{
	int err = follow_cpus(perf, thorough) ?: widen_if_spent(perf);

	if (perf->sideband_has_gap && (perf->follows || perf->session->opts->filter_pids.nr))
		tasks_adopt(&perf->session->tasks, perf->start_ticks);
	perf->sideband_has_gap = false;
	return err;
}

void perf_tell_misses(struct perf *perf)
{
	u64 missed = max(kprobes_missed(perf->session), perf->misses_told);

	session_tell_loss(perf->session, LOSS_KPROBE,
			  "calls, by any task, made while another kprobe was running", -1,
			  missed - perf->misses_told);
	perf->misses_told = missed;
}

/* The kernel writes a record of a loss only when there is room again, and more to write. */
static void tell_untold_losses(struct perf *perf)
{
	for (size_t i = 0; i < perf->nr_fds; i++)
		perf_fd_count_lost(perf, &perf->fds[i]);
	for (size_t i = 0; i < perf->nr_rings; i++) {
		const struct ring *ring = perf->rings[i];

		perf_tell_lost(perf, ring, ring->lost_in_all - min(ring->lost_in_all, ring->lost));
	}
}

void perf_stop(struct perf *perf)
{
	for (size_t i = perf->nr_fds; i--;)
		ioctl(perf->fds[i].fd, PERF_EVENT_IOC_DISABLE, 0);
	perf->stopped = true;
	perf_read(perf);
	follow_cpus(perf, true);
	/* What comes after the limit is not wanted, and so not lost. */
	if (perf->session->ended)
		return;
	tell_untold_losses(perf);
	perf_tell_misses(perf);
}

/* Keeps the tracepoints' descriptors alone, and exits when the parent has closed its own. */
static void hold_tracepoints(const struct perf *perf, int parent)
{
	int last = parent;
	bool *held;
	char none;

	for (size_t i = 0; i < perf->nr_fds; i++)
		last = max(last, perf->fds[i].fd);
	held = calloc(last + 1, sizeof(*held));
	if (!held)
		_exit(EXIT_FAILURE);
	held[parent] = true;
	for (const struct perf_fd *entry = perf->fds; entry < perf->fds + perf->nr_fds; entry++) {
		if (entry->fd >= 0 && entry->source && entry->source->kind == SOURCE_TRACEPOINT)
			held[entry->fd] = true;
	}
	for (int fd = 0; fd <= last; fd++) {
		if (!held[fd])
			close(fd);
	}
	closefrom(last + 1);
	setsid();
	_exit(read(parent, &none, 1) < 0);
}

/* Only the last close of an event is slow. The pipe's other end closes as we exit. */
void perf_hand_off(struct perf *perf)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return;
	if (!fork())
		hold_tracepoints(perf, ends[0]);
	close(ends[0]);
}

void perf_close(struct perf *perf)
{
	if (!perf)
		return;
	kprobes_tell_removal(perf->session);
	for (size_t i = 0; i < perf->nr_fds; i++)
		close(perf->fds[i].fd);
	for (size_t i = 0; i < perf->nr_rings; i++) {
		ring_unmap(perf->rings[i]);
		close(perf->rings[i]->fd);
		free(perf->rings[i]);
	}
	for (size_t i = 0; i < perf->session->nr_sources; i++)
		kprobes_remove(perf->session->sources[i]);
	for (size_t i = 0; i < perf->cgroups.nr; i++)
		close(perf->cgroups.items[i]);
	if (perf->cpu_watch >= 0)
		close(perf->cpu_watch);
	free(perf->cgroups.items);
	free(perf->threads.items);
	free(perf->cpus);
	free(perf->rings);
	free(perf->fds);
	free(perf);
}
