/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The perf backend. perf.c runs it, perf_cpu.c opens each CPU's rings and events,
 * and records.c reads what they write.
 *
 * Events are opened for whole CPUs, even where only some tasks are traced. A task's
 * own events are off while it is being switched in or out and for most of its exit,
 * and take a descriptor for each thread and CPU. So we follow the tasks ourselves,
 * by the records of their forks. Tasks get events of their own only if we may open
 * no others, or if those can miss nothing: see wants_thread_events().
 */
#ifndef CAPTURE_PERF_H
#define CAPTURE_PERF_H

#include "capture/ring.h"
#include "capture/session.h"
#include "capture/window.h"

struct perf_fd {
	u64 id;
	int fd;				/* -1 once closed; its records may still be unread */
	int cpu;
	struct event_source *source;	/* NULL for the side-band */
	bool of_thread;			/* else of the CPU, and then dead once that goes offline */
};

struct perf_cpu {
	struct ring *samples;		/* either is NULL until it is needed */
	struct ring *sideband;
	u64 plug;			/* cpu_plug_id() when its events were opened, or 0 */
	bool has_thread_events;
	int last_exit;			/* the thread that last began to exit here */
};

struct perf {
	struct session *session;
	struct perf_cpu *cpus;		/* by number */
	size_t max_cpus;
	struct ring **rings;
	size_t nr_rings;
	size_t max_rings;
	struct perf_fd *fds;		/* by id, which the kernel counts up */
	size_t nr_fds;
	size_t max_fds;
	int cpu_watch;			/* see cpus_watch() */
	struct int_list threads;	/* if there are any, they have events of their own */
	struct int_list cgroups;	/* descriptors */
	struct pid_window window;
	u64 widened_ns;			/* when the pids outside the window were let in, or 0 */
	u64 start_ticks;		/* see tasks_adopt() */
	int own_pid;
	int waiting_pid;		/* the command, until its exec begins to be followed */
	bool may_open_cpus;
	bool follows;			/* only tasks marked TASK_FOLLOWED count */
	bool sideband;			/* records of tasks are needed */
	bool sideband_has_gap;
	bool knows_global_pids;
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
/* Keep up with new CPUs and pids. Only if @thorough does it look for CPUs unannounced. */
int perf_tend(struct perf *perf, bool thorough);
/* Pass on the calls that kprobes have missed since the last time. */
void perf_tell_misses(struct perf *perf);
/* Stop, and pass on the rest and the losses. */
void perf_stop(struct perf *perf);
/* Leave the slow closing of the tracepoints to a process in the background. */
void perf_hand_off(struct perf *perf);
void perf_close(struct perf *perf);

/* Between the backend's files. Those that return an int print their errors. */
void perf_tell_lost(struct perf *perf, const struct ring *ring, u64 count);
/* Records of tasks were missed, up to @time. */
void perf_tell_gap(struct perf *perf, u64 time);
struct perf_cpu *perf_cpu(struct perf *perf, int cpu);
/* Begin to hear of BPF programs that are loaded on @cpu. */
int perf_cpu_watch_symbols(struct perf *perf, int cpu);
/* Open the side-band and the sources. */
int perf_cpu_open(struct perf *perf, int cpu);
/* Open the sources once more, for the pids outside the window. */
int perf_cpu_widen(struct perf *perf, int cpu);
/* Close the events that ended when @cpu went offline. */
void perf_cpu_close_dead(struct perf *perf, int cpu);
/* Add what the kernel has dropped for @entry to its ring's lost_in_all. */
void perf_fd_count_lost(struct perf *perf, const struct perf_fd *entry);

#endif /* CAPTURE_PERF_H */
