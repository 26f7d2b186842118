// SPDX-License-Identifier: GPL-2.0
/*
 * The order in which a report's paths are shown.
 */
#include <linux/list_sort.h>
#include <linux/string.h>
#include <linux/sched.h>

#include "report.h"

/* Most frequent first. Ties go by name, so that two readings have the same order. */
static int rank_cmp(void *unused, const struct list_head *left, const struct list_head *right)
{
	const struct callpath_path *b = list_entry(right, struct callpath_path, rank);
	const struct callpath_path *a = list_entry(left, struct callpath_path, rank);
	int i;

	cond_resched();
	if (a->count != b->count)
		return a->count < b->count;

	for (i = 0; i < min(a->nr_names, b->nr_names); i++) {
		if (a->names[i] != b->names[i])
			return strcmp(a->names[i]->text, b->names[i]->text);
	}
	return (a->nr_names - b->nr_names) ?: (a->truncated - b->truncated) ?:
	       a->weighted - b->weighted;
}

void callpath_report_rank(struct callpath_report *report)
{
	struct rb_node *node;

	INIT_LIST_HEAD(&report->ranking);
	for (node = rb_first(&report->paths); node; node = rb_next(node))
		list_add_tail(&rb_entry(node, struct callpath_path, node)->rank, &report->ranking);

	list_sort(NULL, &report->ranking, rank_cmp);
}
