/* SPDX-License-Identifier: GPL-2.0 */
/* System calls, put together from their entries, their path names and their returns. */
#ifndef EVENTS_CALLS_H
#define EVENTS_CALLS_H

#include "events/descriptors.h"
#include "events/queue.h"

/* Set @queue and @gets_paths, and zero the rest. */
struct calls {
	struct queue *queue;
	bool gets_paths;	/* calls_path() will be called */
	struct descriptors descriptors;
	struct idmap threads;
	u64 losses;		/* so far; a call is not paired across one */
};

void calls_release(struct calls *calls);

/*
 * @event has the time, the task, the stack, and in its call the syscall and the
 * arguments. One that is not @shown is followed for its descriptors alone.
 */
void calls_enter(struct calls *calls, struct event *event, bool shown);
/* Here @event has the syscall and the result. @shown applies if the entry was not seen. */
void calls_return(struct calls *calls, struct event *event, bool shown);

/* The kernel has read @path from @address for thread @tid. */
void calls_path(struct calls *calls, int tid, u64 address, struct span path);
/* It has refused a path for being empty, and does not say which. */
void calls_empty_path(struct calls *calls, int tid);

void calls_task_exit(struct calls *calls, int pid, int tid);
/* Records were lost: nothing that is known can be trusted any more. */
void calls_forget(struct calls *calls);

#endif /* EVENTS_CALLS_H */
