/* SPDX-License-Identifier: GPL-2.0 */
/* One event, decoded and ready for a printer. */
#ifndef EVENTS_EVENT_H
#define EVENTS_EVENT_H

#include "events/name.h"
#include "events/syscalls.h"
#include "model/frame.h"

struct tep_event;

enum event_kind {
	EVENT_SYSCALL,
	EVENT_FAULT,
	EVENT_TRACEPOINT,
	EVENT_FUNCTION,
	EVENT_LOSS,
};

enum call_state {
	CALL_ENTERED,		/* another event came before its return */
	CALL_RETURNED,
	CALL_ENDED,		/* its task is gone, and it never returned */
	CALL_CONTINUED,		/* the return alone */
};

struct call_event {
	const struct syscall *syscall;
	enum call_state state;
	u64 args[MAX_SYSCALL_ARGS];
	struct name *names[MAX_SYSCALL_ARGS];	/* what they point to or stand for; or NULL */
	s64 result;
	u64 duration;
	bool entry_unseen;	/* so the time is that of the return, and there is no duration */
	bool awaits_names;	/* a probe has yet to report a path or a copy */
};

struct fault_event {
	bool major;
	bool in_kernel;
	bool executable;
	const struct frame *function;
	u64 address;
	const char *mapping;	/* interned; NULL if there is none */
	bool in_file;
	u64 file_offset;
};

/* A tracepoint or a function. */
struct entry_event {
	const char *name;			/* interned */
	struct tep_event *format;
	u64 hex_fields;				/* a bit for each parameter to print in hex */
	const struct frame *inlined_in;		/* or NULL */
	const void *raw;
	u32 raw_size;
};

struct loss_event {
	const char *name;
	u64 count;
};

struct event {
	enum event_kind kind;
	u64 time;		/* ns since the start */
	const char *comm;	/* interned */
	int pid;
	int tid;
	int cpu;

	const struct frame **frames;
	u32 depth;
	bool cut;

	union {
		struct call_event call;
		struct fault_event fault;
		struct entry_event entry;
		struct loss_event loss;
	};

	/* Private to the queue. */
	struct event *next;
	struct event **holder;
};

/* Each appends whole lines. */
void event_write_text(struct buffer *buf, const struct event *event);
void event_write_json(struct buffer *buf, const struct event *event);

#endif /* EVENTS_EVENT_H */
