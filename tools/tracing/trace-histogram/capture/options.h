/* SPDX-License-Identifier: GPL-2.0 */
/* What the user asked to capture. Zeroed, these are the defaults. */
#ifndef CAPTURE_OPTIONS_H
#define CAPTURE_OPTIONS_H

#include "base/util.h"

#define MAX_CPUS	16384

struct str_list {
	const char **items;	/* ends with NULL, unless it is NULL */
	size_t nr;
	size_t max;
};

struct int_list {
	int *items;
	size_t nr;
	size_t max;
};

enum backend_choice {
	BACKEND_AUTO,
	BACKEND_CALLPATH,
	BACKEND_PERF,
};

enum call_graph {
	CALL_GRAPH_NONE,
	CALL_GRAPH_FP,
	CALL_GRAPH_DWARF,
};

enum fault_kind {
	FAULT_MINOR	= BIT(0),
	FAULT_MAJOR	= BIT(1),
};

struct capture_opts {
	struct str_list functions;	/* -l, split at commas */
	struct str_list events;		/* -e, split at commas outside /.../ */
	unsigned int faults;		/* -F, as enum fault_kind */
	const char *filter;
	struct int_list pids;
	struct int_list filter_pids;
	struct int_list cpus;		/* empty for all */
	struct str_list cgroups;
	bool all;			/* -a */
	u64 duration_ms;
	u64 max_events;
	enum call_graph call_graph;
	enum backend_choice backend;
	char **command;			/* ends with NULL; or NULL */

	/* From the report options. */
	const char *weight;
	unsigned int by;

	/* For plugins: the session does not look at these. */
	const char *vmlinux;
	struct str_list debug_dirs;
	u64 stack_size;			/* --call-graph dwarf,SIZE */
	bool addresses;			/* the report shows those of user frames */
	bool lines;
	bool no_inlines;
	bool cost;
	u64 table_kb;			/* or 0 to leave it to the backend */
};

void str_list_add(struct str_list *list, const char *item);
void int_list_append(struct int_list *list, int item);
/* Adds nothing if @item is there already. */
void int_list_add(struct int_list *list, int item);
bool int_list_has(const struct int_list *list, int item);
/* Add "0,2-4". Returns false if @text is no such list of numbers up to @high. */
bool int_list_parse(struct int_list *list, const char *text, int high);

void capture_opts_release(struct capture_opts *opts);

#endif /* CAPTURE_OPTIONS_H */
