// SPDX-License-Identifier: GPL-2.0
#include <event-parse.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/intern.h"
#include "base/signals.h"
#include "capture/access.h"
#include "capture/kallsyms.h"
#include "capture/kprobes.h"
#include "capture/perf.h"
#include "capture/timer.h"
#include "capture/tracing.h"

#define RING_SIZE		(8UL << 20)
#define RING_SIZE_DWARF		(32UL << 20)
#define RING_SIZE_SIDEBAND	(1UL << 20)
#define RING_SIZE_LEAST		(64UL << 10)
/* All rings together take no more than this part of the memory. */
#define RING_MEMORY_SHARE	16

static struct perf_event_attr attr_new(u32 type, u64 config)
{
	return (struct perf_event_attr){
		.type		= type,
		.size		= sizeof(struct perf_event_attr),
		.config		= config,
		.sample_period	= 1,
		.sample_type	= RING_SAMPLE_TYPE,
		.sample_id_all	= 1,
		.disabled	= 1,
		.use_clockid	= 1,
		.clockid	= CLOCK_MONOTONIC,
	};
}

static int event_open(struct perf_event_attr *attr, int pid, int cpu, unsigned long flags)
{
	int fd = syscall(SYS_perf_event_open, attr, pid, cpu, -1, flags | PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

static size_t ring_size(const struct session *session, bool sideband)
{
	u64 memory = (u64)sysconf(_SC_PHYS_PAGES) * getpagesize();
	size_t size = sideband ? RING_SIZE_SIDEBAND : RING_SIZE;

	for (size_t i = 0; i < session->nr_sources && !sideband; i++) {
		if (session->sources[i]->call_graph == CALL_GRAPH_DWARF)
			size = RING_SIZE_DWARF;
	}
	while (size > RING_SIZE_LEAST && size * session->online.nr > memory / RING_MEMORY_SHARE)
		size /= 2;
	return size;
}

/* A ring belongs to an idle event on ourselves, so it outlives whatever is traced. */
static int ring_open(struct perf *perf, struct ring *ring, size_t size)
{
	struct perf_event_attr attr = attr_new(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	int fd, err;

	attr.watermark = 1;
	attr.wakeup_watermark = size / 8;
	attr.read_format = perf->counts_lost ? PERF_FORMAT_LOST : 0;
	fd = event_open(&attr, 0, ring->cpu, 0);
	if (fd == -EINVAL && perf->counts_lost) {
		perf->counts_lost = false;
		return ring_open(perf, ring, size);
	}
	if (fd < 0)
		return access_explain_perf("open a perf event", fd);
	err = ring_map(ring, fd, size);
	if (!err)
		return 0;
	close(fd);
	if (size > RING_SIZE_LEAST)
		return ring_open(perf, ring, size / 2);
	diag_error("cannot map perf's ring buffer: %s; raise kernel.perf_event_mlock_kb or 'ulimit -l'",
		   strerror(-err));
	return err;
}

/* The side-band has rings of its own, so that a flood of samples costs no names. */
static int rings_open(struct perf *perf, bool sideband)
{
	const struct int_list *online = &perf->session->online;
	size_t size = ring_size(perf->session, sideband);
	int err = 0;

	for (size_t i = 0; i < online->nr && !err; i++) {
		perf->rings[perf->nr_rings].cpu = online->items[i];
		perf->rings[perf->nr_rings].sideband = sideband;
		err = ring_open(perf, &perf->rings[perf->nr_rings], size);
		perf->nr_rings += !err;
	}
	return err;
}

/* As given, or below where the cgroups are mounted, as /proc/PID/cgroup has it. */
static int cgroup_open(const char *path)
{
	static const char *const roots[] = {
		"", "/sys/fs/cgroup/", "/sys/fs/cgroup/perf_event/", "/sys/fs/cgroup/unified/",
	};
	struct statfs fs;

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		int fd = open(intern_printf("%s%s", roots[i], path),
			      O_RDONLY | O_DIRECTORY | O_CLOEXEC);

		if (fd < 0)
			continue;
		if (!fstatfs(fd, &fs) &&
		    (fs.f_type == CGROUP2_SUPER_MAGIC || fs.f_type == CGROUP_SUPER_MAGIC))
			return fd;
		close(fd);
	}
	diag_error("--cgroup: '%s' is no cgroup, neither as it stands nor under /sys/fs/cgroup",
		   path);
	return -ENOENT;
}

static int targets_find(struct perf *perf)
{
	const struct session *session = perf->session;

	if (session->opts->cgroup) {
		perf->cgroup_fd = cgroup_open(session->opts->cgroup);
		int_list_add(&perf->targets, perf->cgroup_fd);
		return min(perf->cgroup_fd, 0);
	}
	if (!session_target_threads(session, &perf->targets))
		int_list_add(&perf->targets, -1);
	return 0;
}

static bool targets_are_threads(const struct perf *perf)
{
	return perf->cgroup_fd < 0 && !int_list_has(&perf->targets, -1);
}

static int set_filter(const struct perf *perf, int fd, const struct event_source *source)
{
	if (!source || !source->format || !source->filter)
		return 0;
	if (!ioctl(fd, PERF_EVENT_IOC_SET_FILTER, source->filter))
		return 0;
	return source_explain_filter(source);
}

static int event_add(struct perf *perf, struct perf_event_attr *attr, struct event_source *source,
		     int target, const struct ring *ring)
{
	struct perf_fd *entry;
	int fd;

	/* Tasks come into a cgroup from anywhere, so the side-band is everyone's. */
	if (perf->cgroup_fd >= 0 && source)
		fd = event_open(attr, target, ring->cpu, PERF_FLAG_PID_CGROUP);
	else
		fd = event_open(attr, perf->cgroup_fd < 0 ? target : -1, ring->cpu, 0);

	/* The thread has exited. */
	if (fd == -ESRCH)
		return 0;
	/* The kernel gives cgroup2 its implicit controllers only with the first explicit one. */
	if (fd == -ENOENT && source && perf->cgroup_fd >= 0) {
		diag_error("--cgroup: this cgroup has no perf_event controller; name one in the hierarchy that has it or, in cgroup2, enable any controller in the root's cgroup.subtree_control");
		return fd;
	}
	if (fd < 0)
		return access_explain_perf(intern_printf("open %s with perf",
							 source ? source_title(source) :
								  "an event"),
					   fd);
	array_reserve(perf->fds, perf->max_fds, perf->nr_fds + 1);
	entry = &perf->fds[perf->nr_fds++];
	*entry = (struct perf_fd){ .fd = fd, .source = source };
	if (ioctl(fd, PERF_EVENT_IOC_ID, &entry->id) ||
	    ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
		return access_explain_perf("connect a perf event to its buffer", -errno);
	return set_filter(perf, fd, source);
}

static int events_add(struct perf *perf, struct perf_event_attr *attr, struct event_source *source)
{
	const struct session *session = perf->session;
	int err = 0;

	attr->inherit = targets_are_threads(perf);
	attr->enable_on_exec = session_follows_command(session);
	attr->read_format = perf->counts_lost ? PERF_FORMAT_LOST : 0;
	for (const struct ring *ring = perf->rings; ring < perf->rings + perf->nr_rings; ring++) {
		if (ring->sideband != !source)
			continue;
		if (source && !source->all_cpus && !int_list_has(&session->cpus, ring->cpu))
			continue;
		for (size_t i = 0; i < perf->targets.nr && !err; i++)
			err = signals_stop_requested() ? -EINTR :
			      event_add(perf, attr, source, perf->targets.items[i], ring);
	}
	return err;
}

static int sideband_open(struct perf *perf)
{
	struct perf_event_attr attr = attr_new(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	const struct consumer *consumer = perf->session->consumer;

	attr.task = 1;
	attr.comm = 1;
	attr.comm_exec = 1;
	attr.mmap = consumer->maps || consumer->data_maps;
	attr.mmap2 = attr.mmap;
	attr.mmap_data = consumer->data_maps;
	return events_add(perf, &attr, NULL);
}

static u32 max_chain(void)
{
	char *text = read_text_file("/proc/sys/kernel/perf_event_max_stack");
	int limit = text ? atoi(text) : PERF_MAX_STACK_DEPTH;

	free(text);
	return min(limit, SAMPLE_MAX_FRAMES / 2);
}

static void attr_set_stacks(struct perf_event_attr *attr, struct event_source *source)
{
	if (source->stack || source->call_graph == CALL_GRAPH_FP || source->has_inner) {
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr->exclude_callchain_user = source->call_graph != CALL_GRAPH_FP;
		source->max_chain = source->stack || source->call_graph ? max_chain() : 2;
		attr->sample_max_stack = source->max_chain;
	}
	if (source->call_graph == CALL_GRAPH_DWARF && source->user_regs) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = source->user_regs;
		attr->sample_stack_user = source->user_stack_size;
	} else if (source->user_abi) {
		/* The ABI comes only with a register. */
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user = 1;
	}
}

static int source_open(struct perf *perf, struct event_source *source)
{
	struct perf_event_attr attr = attr_new(PERF_TYPE_SOFTWARE, 0);

	switch (source->kind) {
	case SOURCE_MINOR_FAULT:
	case SOURCE_MAJOR_FAULT:
		attr.config = source->kind == SOURCE_MINOR_FAULT ? PERF_COUNT_SW_PAGE_FAULTS_MIN :
								   PERF_COUNT_SW_PAGE_FAULTS_MAJ;
		attr.sample_type |= PERF_SAMPLE_ADDR;
		break;
	case SOURCE_TIMER:
		attr.config = PERF_COUNT_SW_CPU_CLOCK;
		if (timer_period(perf->session, source, &attr.sample_period))
			return -EUSAGE;
		attr.sample_type |= PERF_SAMPLE_PERIOD;
		break;
	default:
		if (!source->format)
			return 0;
		attr.type = PERF_TYPE_TRACEPOINT;
		attr.config = source->format->id;
		/* Without the period, an event that counts nanoseconds gives a sample for each. */
		attr.sample_type |= PERF_SAMPLE_PERIOD | (source->raw ? PERF_SAMPLE_RAW : 0);
	}
	attr_set_stacks(&attr, source);
	source->sample_type = attr.sample_type;
	return events_add(perf, &attr, source);
}

static int sources_prepare(struct session *session)
{
	int err = 0;

	for (size_t i = 0; i < session->nr_sources && !err; i++) {
		struct event_source *source = session->sources[i];

		if (source->stack)
			err = kallsyms_load();
		if (!err && (source->kind == SOURCE_FUNCTIONS || source->kind == SOURCE_KPROBE))
			err = kprobes_create(session, source);
		if (!err && (source->format || !source->optional))
			err = source_find_weight(session, source);
	}
	if (!err)
		kprobes_tell_refused(session);
	return err;
}

static int sources_open(struct perf *perf)
{
	struct session *session = perf->session;
	int err = 0;

	for (size_t i = 0; i < session->nr_sources && !err; i++)
		err = source_open(perf, session->sources[i]);
	return err;
}

/* The command was forked before this, and keeps the limit that it was meant to have. */
static void raise_file_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

/* Ahead of the slow work, which a refusal would otherwise trip with a lesser cause. */
static int check_access(void)
{
	struct perf_event_attr attr = attr_new(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	int fd = event_open(&attr, 0, -1, 0);

	if (fd < 0)
		return access_explain_perf("open a perf event", fd);
	close(fd);
	return 0;
}

int perf_open(struct session *session)
{
	const struct consumer *consumer = session->consumer;
	struct perf *perf = xcalloc(1, sizeof(*perf));
	int err;

	session->perf = perf;
	perf->session = session;
	perf->cgroup_fd = -1;
	perf->own_pid = getpid();
	perf->counts_lost = true;
	perf->sideband = consumer->names || consumer->maps || consumer->data_maps ||
			 session->opts->filter_pids.nr;
	perf->ordered = perf->sideband || consumer->ordered;

	raise_file_limit();
	perf->rings = xcalloc(2 * session->online.nr, sizeof(*perf->rings));
	err = check_access();
	/* What is slow comes first: a thread born after the targets are listed could be missed. */
	if (!err && session->backend == BACKEND_PERF)
		err = sources_prepare(session);
	err = err ?: targets_find(perf);
	if (!err && perf->sideband)
		err = rings_open(perf, true) ?: sideband_open(perf);
	if (!err && session->backend == BACKEND_PERF)
		err = rings_open(perf, false) ?: sources_open(perf);
	return err;
}

static void perf_learn_tasks(struct perf *perf)
{
	struct session *session = perf->session;
	const struct capture_opts *opts = session->opts;

	for (size_t i = 0; i < opts->filter_pids.nr; i++)
		tasks_exclude(&session->tasks, opts->filter_pids.items[i]);
	if (!session->consumer->names || !proc_is_ours())
		return;
	if (!targets_are_threads(perf))
		tasks_scan(&session->tasks, -1);
	for (size_t i = 0; i < opts->pids.nr; i++)
		tasks_scan(&session->tasks, opts->pids.items[i]);
}

static int perf_enable(struct perf *perf, bool sources)
{
	for (size_t i = 0; i < perf->nr_fds && !session_follows_command(perf->session); i++) {
		if (!!perf->fds[i].source == sources &&
		    ioctl(perf->fds[i].fd, PERF_EVENT_IOC_ENABLE, 0))
			return access_explain_perf("start a perf event", -errno);
	}
	return 0;
}

int perf_start(struct perf *perf)
{
	struct resolver *resolver = perf->session->resolver;
	int err = perf_enable(perf, false);

	/* In between, so that every task is either seen here or told of later. */
	perf_learn_tasks(perf);
	if (resolver && resolver->start)
		resolver->start(resolver);
	return err ?: perf_enable(perf, true);
}

/* The kernel writes a record of a loss only when there is room again, and more to write. */
static u64 untold_losses(const struct perf *perf, bool sideband)
{
	u64 lost = 0, told = 0, values[2];

	for (size_t i = 0; perf->counts_lost && i < perf->nr_fds; i++) {
		if (!perf->fds[i].source == sideband &&
		    read(perf->fds[i].fd, values, sizeof(values)) == sizeof(values))
			lost += values[1];
	}
	for (size_t i = 0; i < perf->nr_rings; i++)
		told += perf->rings[i].sideband == sideband ? perf->rings[i].lost : 0;
	return lost - min(lost, told);
}

void perf_tell_misses(struct perf *perf)
{
	u64 missed = max(kprobes_missed(perf->session), perf->misses_told);

	session_tell_loss(perf->session, LOSS_KPROBE,
			  "calls, by any task, made while another kprobe was running", -1,
			  missed - perf->misses_told);
	perf->misses_told = missed;
}

void perf_stop(struct perf *perf)
{
	struct session *session = perf->session;

	for (size_t i = perf->nr_fds; i--;)
		ioctl(perf->fds[i].fd, PERF_EVENT_IOC_DISABLE, 0);
	perf->stopped = true;
	perf_read(perf);
	/* What comes after the limit is not wanted, and so not lost. */
	if (session->ended)
		return;
	perf_tell_lost(perf, -1, false, untold_losses(perf, false));
	perf_tell_lost(perf, -1, true, untold_losses(perf, true));
	perf_tell_misses(perf);
}

void perf_close(struct perf *perf)
{
	if (!perf)
		return;
	kprobes_tell_removal(perf->session);
	for (size_t i = 0; i < perf->nr_fds; i++)
		close(perf->fds[i].fd);
	for (size_t i = 0; i < perf->nr_rings; i++) {
		ring_unmap(&perf->rings[i]);
		close(perf->rings[i].fd);
	}
	for (size_t i = 0; i < perf->session->nr_sources; i++)
		kprobes_remove(perf->session->sources[i]);
	if (perf->cgroup_fd >= 0)
		close(perf->cgroup_fd);
	free(perf->targets.items);
	free(perf->rings);
	free(perf->fds);
	free(perf);
}
