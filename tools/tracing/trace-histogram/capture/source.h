/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Event sources: what can fire. They are added to a session before it starts,
 * and may be changed until then. The session owns them. Strings are interned.
 */
#ifndef CAPTURE_SOURCE_H
#define CAPTURE_SOURCE_H

#include <linux/perf_event.h>

#include "capture/functions.h"
#include "capture/options.h"

struct frame;
struct session;
struct tep_event;
struct tep_format_field;

enum source_kind {
	SOURCE_FUNCTIONS,	/* ftrace on the callpath backend, else one kprobe event */
	SOURCE_TRACEPOINT,
	SOURCE_KPROBE,		/* one probe, spelled out; perf only */
	SOURCE_MINOR_FAULT,
	SOURCE_MAJOR_FAULT,
	SOURCE_TIMER,
};

/* One place to probe. */
struct probe {
	const struct function *function;
	/* 0 for the entry of @function; else that of a copy of it, inlined elsewhere. */
	u64 address;
	/*
	 * Fetch arguments as kprobe_events takes them, "size=$arg1:u64 flags=%si:x32",
	 * or NULL. All probes of a source must have the same names and types.
	 */
	const char *args;
	u64 at;		/* where it was placed; starting sorts the probes by this */
	const struct frame *frame;	/* private */
	bool may_repeat;	/* set on starting: its hits go through repeats_check() */
};

struct event_source {
	enum source_kind kind;
	/* "system:event", "faults:minor", "faults:major", "timer"; NULL for functions. */
	const char *name;
	const char *filter;		/* starts as --filter, for tracepoints and functions */
	bool stack;			/* take kernel call chains; starts true */
	bool raw;			/* take the trace entry */
	bool all_cpus;			/* fire on the CPUs that --cpu leaves out, too */
	bool optional;			/* kprobes: if all are refused, @format stays NULL */
	bool user_abi;			/* fill in sample->user_regs_abi, even with no call graph */
	enum call_graph call_graph;	/* starts as --call-graph */
	u64 user_regs;			/* CALL_GRAPH_DWARF: perf's sample_regs_user */
	u32 user_stack_size;		/* and sample_stack_user */
	u64 frequency;			/* SOURCE_TIMER, in Hz; 0 for the default */
	bool in_turn;			/* and each tick is on one CPU only */
	void *priv;			/* the consumer's */

	/* SOURCE_KPROBE: the words before and after the event's name in kprobe_events. */
	const char *probe_type;		/* "p", "r1024" */
	const char *probe_spec;		/* "fd_install fd=$arg1:u32" */

	/* SOURCE_TRACEPOINT; for kprobes, set on starting. */
	const char *system;
	const char *event;

	/* SOURCE_FUNCTIONS */
	struct probe *probes;
	size_t nr_probes;

	/* Parsed into session->tep: at once for a tracepoint, on starting for a kprobe. */
	struct tep_event *format;
	struct tep_format_field *weight;	/* the field that --weight names */

	/* Private. */
	size_t max_probes;
	size_t nr_refused;
	size_t nr_notrace;		/* of those, copies in a function without an ftrace hook */
	const char *first_refused;
	bool needs_caller;		/* some probe may repeat */
	bool refused;			/* it is not traced after all */
	bool unsampled;			/* because perf may only count it */
	struct tep_format_field *caller;	/* the return address, where stacks lack it */
	size_t defined;			/* probes that exist in its kprobe event */
	struct perf_event_attr attr;
};

struct event_source *source_new(struct session *session, enum source_kind kind);
void source_free(struct event_source *source);
void source_add_probe(struct event_source *source, struct probe probe);
/* Which probe of a SOURCE_FUNCTIONS has fired at sample->ip? NULL if none has. */
const struct probe *source_probe_at(const struct event_source *source, u64 ip);

/*
 * These return 0, or print why not and return -errno. What they add comes at
 * the end of session->sources; a tracepoint or function is never added twice.
 */
/* "system:event", "system/event" or "event", with globs. None matching is an error. */
int sources_add_tracepoints(struct session *session, const char *pattern);
/* One argument of -l. Plugins are asked first. */
int sources_add_functions(struct session *session, const char *spec);
void sources_add_faults(struct session *session, unsigned int faults);
/* All that -l, -e and -F name. */
int sources_add_requested(struct session *session);

/* Every tracepoint that @pattern matches, as interned "system:event". Says nothing of none. */
int tracepoints_match(const char *pattern, struct str_list *names);
/* Say that none does, and offer near names. Returns -ENOENT. */
int tracepoints_explain(const char *pattern);

/* For messages: what it is called, and a clause that lists its fields or its numbers. */
const char *source_title(const struct event_source *source);
const char *source_fields(const struct event_source *source, bool numbers);
/* Say that the kernel refused its filter. Returns -EUSAGE. */
int source_explain_filter(const struct event_source *source);

/* For the backends: parse the event's format, and find the field to weigh by. */
int source_load_format(struct session *session, struct event_source *source);
int source_find_weight(struct session *session, struct event_source *source);

#endif /* CAPTURE_SOURCE_H */
