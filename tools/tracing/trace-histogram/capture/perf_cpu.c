// SPDX-License-Identifier: GPL-2.0
/* The rings and events of one CPU. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/intern.h"
#include "base/signals.h"
#include "capture/access.h"
#include "capture/attr.h"
#include "capture/perf.h"

#define RING_SIZE		(8UL << 20)
#define RING_SIZE_DWARF		(32UL << 20)
#define RING_SIZE_SIDEBAND	(1UL << 20)
#define RING_SIZE_LEAST		(64UL << 10)
/* All rings together take no more than this part of the memory. */
#define RING_MEMORY_SHARE	16

/* An event to open on one CPU, once for each thread or cgroup if there are any. */
struct request {
	struct perf_event_attr attr;
	struct event_source *source;	/* NULL for the side-band */
	const char *pid_filter;
	int cpu;
	bool of_thread;
	bool optional;			/* not being able to open it is no error */
};

struct perf_cpu *perf_cpu(struct perf *perf, int cpu)
{
	return &array_reserve(perf->cpus, perf->max_cpus, cpu + 1)[cpu];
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

/* A ring belongs to an idle event on ourselves, so it outlives traced tasks and its CPU. */
static int ring_open(struct ring *ring, size_t size)
{
	struct perf_event_attr attr = attr_dummy();
	int fd, err;

	attr.watermark = 1;
	attr.wakeup_watermark = size / 8;
	fd = attr_open(&attr, 0, ring->cpu, 0);
	if (fd < 0)
		return access_explain_perf("open a perf event", fd);
	err = ring_map(ring, fd, size);
	if (!err)
		return 0;
	close(fd);
	if (size > RING_SIZE_LEAST)
		return ring_open(ring, size / 2);
	diag_error("cannot map perf's ring buffer: %s; raise kernel.perf_event_mlock_kb or 'ulimit -l'",
		   strerror(-err));
	return err;
}

/* The side-band has rings of its own, so that a flood of samples costs no names. */
static struct ring **ring_of(struct perf *perf, const struct perf_fd *entry)
{
	struct perf_cpu *cpu = perf_cpu(perf, entry->cpu);

	return entry->source ? &cpu->samples : &cpu->sideband;
}

static int connect_to_ring(struct perf *perf, struct perf_fd *entry)
{
	struct ring **slot = ring_of(perf, entry);

	if (!*slot) {
		struct ring ring = { .cpu = entry->cpu, .sideband = !entry->source };
		int err = ring_open(&ring, ring_size(perf->session, ring.sideband));

		if (err)
			return err;
		*slot = memcpy(xmalloc(sizeof(ring)), &ring, sizeof(ring));
		array_reserve(perf->rings, perf->max_rings, perf->nr_rings + 1);
		perf->rings[perf->nr_rings++] = *slot;
	}
	if (ioctl(entry->fd, PERF_EVENT_IOC_ID, &entry->id) ||
	    ioctl(entry->fd, PERF_EVENT_IOC_SET_OUTPUT, (*slot)->fd))
		return access_explain_perf("connect a perf event to its buffer", -errno);
	return 0;
}

static int set_filter(int fd, const struct request *req)
{
	const char *own = req->source->filter, *filter = own ?: req->pid_filter;

	if (own && req->pid_filter)
		filter = intern_printf("(%s)&&(%s)", req->pid_filter, own);
	if (!filter || !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter))
		return 0;
	return own ? source_explain_filter(req->source) :
		     access_explain_perf("filter a perf event by pid", -errno);
}

/* Some events, such as irq_work_exit, would be fired by their own samples. */
static bool only_sampling_is_refused(const struct request *req)
{
	struct perf_event_attr attr = req->attr;
	int fd;

	attr.sample_period = 0;
	fd = attr_open(&attr, 0, -1, 0);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

/* Returns 0 if the run can go on without the event. */
static int explain_failure(struct perf *perf, const struct request *req, int err)
{
	/* The CPU is going or still coming up, so have it opened anew once it is online. */
	if (err == -ENODEV)
		perf_cpu(perf, req->cpu)->plug = 0;
	/* With ESRCH, the thread has exited. */
	if (req->optional || err == -ESRCH || err == -ENODEV)
		return 0;
	if (!req->source)
		return access_explain_perf("open an event with perf", err);
	if (err == -EPERM && only_sampling_is_refused(req)) {
		req->source->refused = true;
		req->source->unsampled = true;
		return 0;
	}
	/* The kernel gives cgroup2 its implicit controllers only with the first explicit one. */
	if (err == -ENOENT && perf->cgroups.nr) {
		diag_error("--cgroup: this cgroup has no perf_event controller; name one in the hierarchy that has it or, in cgroup2, enable any controller in the root's cgroup.subtree_control");
		return err;
	}
	return access_explain_perf(intern_printf("open %s with perf", source_title(req->source)),
				   err);
}

static int event_add(struct perf *perf, const struct request *req, int target, unsigned long flags)
{
	struct perf_fd entry = { .cpu = req->cpu, .source = req->source,
				 .of_thread = req->of_thread };
	int err;

	/* Once the run is on, a stop must not leave a CPU half open. */
	if (!perf->session->running && signals_stop_requested())
		return -EINTR;
	entry.fd = attr_open(&req->attr, target, req->cpu, flags);
	if (entry.fd < 0)
		return explain_failure(perf, req, entry.fd);
	err = connect_to_ring(perf, &entry);
	if (!err && req->source && req->source->format)
		err = set_filter(entry.fd, req);
	if (err) {
		close(entry.fd);
		return err;
	}
	array_reserve(perf->fds, perf->max_fds, perf->nr_fds + 1);
	perf->fds[perf->nr_fds++] = entry;
	return 0;
}

static int events_add(struct perf *perf, struct request *req)
{
	/* Tasks come into a cgroup from anywhere, so the side-band is everyone's. */
	bool of_cgroup = req->source && perf->cgroups.nr;
	const struct int_list *targets = of_cgroup ? &perf->cgroups : &perf->threads;
	int err = 0;

	req->attr.read_format = perf->counts_lost ? PERF_FORMAT_LOST : 0;
	if (!req->of_thread && !of_cgroup)
		return event_add(perf, req, -1, 0);
	req->attr.inherit = req->of_thread;
	req->attr.enable_on_exec = session_follows_command(perf->session);
	for (size_t i = 0; i < targets->nr && !err; i++)
		err = event_add(perf, req, targets->items[i], of_cgroup ? PERF_FLAG_PID_CGROUP : 0);
	return err;
}

/* Linux before 5.1 has no such records, and an unprivileged user gets none. */
int perf_cpu_watch_symbols(struct perf *perf, int cpu)
{
	struct request req = { .attr = attr_dummy(), .cpu = cpu, .optional = true };

	req.attr.ksymbol = 1;
	req.attr.disabled = 0;
	return perf->session->backend == BACKEND_PERF ? events_add(perf, &req) : 0;
}

static int sources_add(struct perf *perf, int cpu, const char *pid_filter, bool only_filtered)
{
	const struct session *session = perf->session;
	const struct int_list *traced = &session->opts->cpus;
	int err = 0;

	for (size_t i = 0; i < session->nr_sources && !err; i++) {
		struct event_source *source = session->sources[i];
		struct request req = { source->attr, source, pid_filter, cpu, perf->threads.nr };

		if (source->refused || (only_filtered && !source->format))
			continue;
		if (source->all_cpus || !traced->nr || int_list_has(traced, cpu))
			err = events_add(perf, &req);
	}
	return err;
}

int perf_cpu_open(struct perf *perf, int cpu)
{
	struct request req = {
		.attr		= attr_sideband(perf->session->consumer),
		.cpu		= cpu,
		.of_thread	= perf->threads.nr,
	};
	int err = perf->sideband ? events_add(perf, &req) : 0;

	perf_cpu(perf, cpu)->has_thread_events = req.of_thread;
	if (err || perf->session->backend != BACKEND_PERF)
		return err;
	return sources_add(perf, cpu, perf->widened_ns ? NULL : perf->window.filter, false);
}

int perf_cpu_widen(struct perf *perf, int cpu)
{
	return sources_add(perf, cpu, intern_printf("!(%s)", perf->window.filter), true);
}

void perf_fd_count_lost(struct perf *perf, const struct perf_fd *entry)
{
	u64 values[2];

	if (perf->counts_lost && read(entry->fd, values, sizeof(values)) == sizeof(values))
		(*ring_of(perf, entry))->lost_in_all += values[1];
}

void perf_cpu_close_dead(struct perf *perf, int cpu)
{
	for (struct perf_fd *entry = perf->fds; entry < perf->fds + perf->nr_fds; entry++) {
		if (entry->cpu != cpu || entry->of_thread || entry->fd < 0)
			continue;
		perf_fd_count_lost(perf, entry);
		close(entry->fd);
		entry->fd = -1;
	}
}
