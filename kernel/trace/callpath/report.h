/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counted paths by name, merged from any number of tables. A report holds no
 * addresses, so it stays right when the code that it names is gone.
 */
#ifndef _CALLPATH_REPORT_H
#define _CALLPATH_REPORT_H

#include <linux/rbtree.h>
#include <linux/list.h>

#include "table.h"

struct callpath_name {
	struct rb_node	node;
	char		text[];
};

/**
 * struct callpath_path - a subject and the callers that led to it
 * @node: in the report's paths
 * @rank: in the report's ranking
 * @count: its hits
 * @weight: their sum of the event's field
 * @weighted: whether there is such a field
 * @truncated: whether there were more callers
 * @nr_names: the length of @names
 * @names: the subject, then the frames from the innermost on
 */
struct callpath_path {
	struct rb_node			node;
	struct list_head		rank;
	u64				count;
	u64				weight;
	bool				weighted;
	bool				truncated;
	u16				nr_names;
	const struct callpath_name	*names[];
};

/**
 * struct callpath_report - a set of paths
 * @paths: all of them
 * @names: their texts, each once
 * @ranking: those that were there at the last callpath_report_rank()
 * @nr_paths: the number of @paths
 * @hits: the sum of their counts
 * @bytes: the memory that all this takes
 * @limit: the most that it may take
 * @all_or_nothing: adding stops at the first loss, and at a fatal signal
 */
struct callpath_report {
	struct rb_root		paths;
	struct rb_root		names;
	struct list_head	ranking;
	unsigned long		nr_paths;
	u64			hits;
	size_t			bytes;
	size_t			limit;
	bool			all_or_nothing;
};

void callpath_report_init(struct callpath_report *report);
void callpath_report_clear(struct callpath_report *report);
void callpath_report_move(struct callpath_report *report, struct callpath_report *from);
bool callpath_report_is_large(const struct callpath_report *report);
u64 callpath_report_add_table(struct callpath_report *report, struct callpath_table *table);
int callpath_report_add_report(struct callpath_report *report,
			       const struct callpath_report *other);
void callpath_report_rank(struct callpath_report *report);
void callpath_report_remove(struct callpath_report *report, struct callpath_path *path);

#define CALLPATH_HEADING_SIZE	160

size_t callpath_heading_format(char *buf, const u64 *counters);
size_t callpath_path_format(const struct callpath_path *path, char *buf, size_t size);

#endif /* _CALLPATH_REPORT_H */
