/* SPDX-License-Identifier: GPL-2.0 */
/* Joins each system call's entry, path names and return into one event. */
#ifndef EVENTS_CALLS_H
#define EVENTS_CALLS_H

#include "events/descriptors.h"
#include "events/queue.h"

/* Which calls are passed on, going by their return. Zeroed, all are, as they come. */
struct call_filter {
	bool failed;
	bool timed;		/* only those whose entry was seen too */
	u64 min_ns;		/* needs @timed */
};

static inline bool call_filter_is_on(const struct call_filter *filter)
{
	return filter->failed || filter->timed;
}

/* Set the first four, and zero the rest. */
struct calls {
	struct queue *queue;
	struct call_filter filter;
	bool gets_paths;	/* calls_path() will be called */
	bool gets_copies;	/* and calls_copy() */
	struct descriptors descriptors;
	struct idmap threads;
	u64 losses;		/* a count; an entry and a return pair up only if it is the same */
};

void calls_release(struct calls *calls);

/*
 * The caller fills in the time, task, stack, syscall and arguments of @event.
 * A call that is not @shown is not printed, but still updates the descriptors.
 */
void calls_enter(struct calls *calls, struct event *event, bool shown);
/* Here @event has the syscall and the result. @shown applies if the entry was not seen. */
void calls_return(struct calls *calls, struct event *event, bool shown);

/* The kernel has read @path from @address for thread @tid. */
void calls_path(struct calls *calls, int tid, u64 address, struct span path);
/* The kernel has refused one of the call's paths as empty. Its address is not known. */
void calls_empty_path(struct calls *calls, int tid);

/* @name is the text of the call's argument of that @form. Its reference is taken over. */
void calls_copy(struct calls *calls, int tid, enum value_form form, struct name *name);
/* The same for the socket address that the call is about to return. */
void calls_peer(struct calls *calls, int tid, struct name *name);

void calls_task_exit(struct calls *calls, int pid, int tid);
/* After lost records: drop the descriptors' names and the calls in progress. */
void calls_forget(struct calls *calls);

#endif /* EVENTS_CALLS_H */
