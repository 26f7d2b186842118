/* SPDX-License-Identifier: GPL-2.0 */
/* The hardware and software events that perf has names for. */
#ifndef PERF_BUILTIN_H
#define PERF_BUILTIN_H

#include <linux/perf_event.h>

#include "base/list.h"

struct builtin {
	const char *name;	/* as it was typed, without its terms; interned */
	u32 type;
	u64 config;
	bool only_user;
	bool only_kernel;
	u32 precision;
	/* A sample for every @period events; or, if that is 0, about @frequency a second. */
	u64 period;
	u64 frequency;		/* 0 for the default */
	bool bad_terms;
};

/* Parse "NAME[:MODIFIERS][/TERM/]". Returns false if @spec is no such event. */
bool builtin_parse(const char *spec, struct builtin *event);
/* As perf calls the event, interned; NULL if it has no name. */
const char *builtin_name(u32 type, u64 config);
/* Append all names, with their short forms. */
void builtin_list(struct str_list *names);

/* Set the event in @attr, but not its period. */
void builtin_set(const struct builtin *event, struct perf_event_attr *attr);
/* Can this machine sample it? If it only refuses us, it may. */
bool builtin_exists(const struct builtin *event);

/* Are its periods nanoseconds? */
static inline bool builtin_is_clock(const struct builtin *event)
{
	return event->type == PERF_TYPE_SOFTWARE && event->config <= PERF_COUNT_SW_TASK_CLOCK;
}

#endif /* PERF_BUILTIN_H */
