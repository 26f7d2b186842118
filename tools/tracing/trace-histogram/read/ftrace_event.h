/* SPDX-License-Identifier: GPL-2.0 */
/* The subject of an ftrace entry: a function, a kprobe, a system call or another event. */
#ifndef READ_FTRACE_EVENT_H
#define READ_FTRACE_EVENT_H

#include "read/cache.h"
#include "read/ids.h"
#include "read/pairing.h"

struct ftrace_events {
	struct loader *ldr;
	struct pairing *pairing;
	struct ids ids;
	struct cache known;	/* subjects, keyed by the text that names them */
	bool whole_key;		/* the last key was a whole body, so try that first */
};

/* Count what is still held back, and free it all. */
void ftrace_events_end(struct ftrace_events *f);

/* Note an entry, for a stack that may follow. @body is the text after its time. */
void ftrace_event(struct ftrace_events *f, const struct context *ctx, struct span body);
/* The same for a function entry of a trace.dat. */
void ftrace_function(struct ftrace_events *f, const struct context *ctx,
		     const struct frame *function, const struct frame *parent);
/* The same for an entry that stands for @count more calls like the last. */
void ftrace_repeats(struct ftrace_events *f, const struct context *ctx,
		    const struct frame *function, const struct frame *parent, u64 count);

#endif /* READ_FTRACE_EVENT_H */
