/* SPDX-License-Identifier: GPL-2.0 */
/* A session's samples, printed one by one. */
#ifndef EVENTS_TRACER_H
#define EVENTS_TRACER_H

#include "capture/run.h"

/* Zeroed, these are the defaults. */
struct trace_opts {
	const char *output;
	bool json;
	u32 max_stack;
	u32 min_stack;
	bool summary;
	bool failure;
	u64 min_latency_ns;
};

/* Add the sources, and print until the run is over. Returns 0, or says why not: -errno. */
int tracer_run(struct run *run, const struct trace_opts *opts);

#endif /* EVENTS_TRACER_H */
