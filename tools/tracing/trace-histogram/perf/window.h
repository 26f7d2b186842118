/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A kernel filter that spares most other tasks the cost of a sample, where events
 * are opened for whole CPUs but only some tasks are followed.
 *
 * A filter cannot be changed once set, and the pids of future children are not
 * known. But the kernel hands pids out in a circle, so the filter passes the
 * present threads and the next quarter of that circle. When half of the quarter
 * is used up, the window is "spent", and all other pids must be let in too.
 */
#ifndef PERF_WINDOW_H
#define PERF_WINDOW_H

#include "base/list.h"

struct pid_window {
	const char *filter;	/* NULL if there is no window */
	bool spent;

	/* Private. */
	int first;
	int pid_max;
};

/* Call this before listing the threads, so that none is born in between. */
void window_begin(struct pid_window *window);
/* Make the filter, if this system allows one. Sorts @tids. */
void window_finish(struct pid_window *window, struct int_list *tids);

/* A task was given the pid @tid. Returns false if the filter does not pass it. */
bool window_take(struct pid_window *window, int tid);
/* As window_take(), for the pid that the kernel gave out last. */
void window_catch_up(struct pid_window *window);

#endif /* PERF_WINDOW_H */
