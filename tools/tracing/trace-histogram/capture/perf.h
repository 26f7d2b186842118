/* SPDX-License-Identifier: GPL-2.0 */
/* The perf backend: perf.c opens the events, and records.c reads what they write. */
#ifndef CAPTURE_PERF_H
#define CAPTURE_PERF_H

#include "capture/ring.h"
#include "capture/session.h"

struct perf_fd {
	u64 id;
	int fd;
	struct event_source *source;	/* NULL for the side-band */
};

struct perf {
	struct session *session;
	struct ring *rings;		/* for each online CPU, of samples and of side-band */
	size_t nr_rings;
	struct perf_fd *fds;		/* by id, which the kernel counts up */
	size_t nr_fds;
	size_t max_fds;
	struct int_list targets;	/* threads; or -1; or a cgroup's descriptor */
	int cgroup_fd;
	int own_pid;
	bool ordered;
	bool sideband;
	bool counts_lost;		/* the kernel has PERF_FORMAT_LOST */
	bool stopped;
	u64 time;			/* of the latest record passed on */
	u64 misses_told;
};

/* Open all, stopped. On the callpath backend that is the side-band alone. */
int perf_open(struct session *session);
int perf_start(struct perf *perf);
/* Pass on what has come. */
void perf_read(struct perf *perf);
/* Pass on the calls that kprobes have missed since the last time. */
void perf_tell_misses(struct perf *perf);
/* Stop, and pass on the rest and the losses. */
void perf_stop(struct perf *perf);
void perf_close(struct perf *perf);

void perf_tell_lost(struct perf *perf, int cpu, bool sideband, u64 count);

#endif /* CAPTURE_PERF_H */
