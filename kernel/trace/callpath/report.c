// SPDX-License-Identifier: GPL-2.0
/*
 * Names are kept once per report, so two of its paths are the same if their
 * name pointers are.
 */
#include <linux/sched/signal.h>
#include <linux/list_sort.h>
#include <linux/slab.h>
#include <linux/mm.h>

#include "report.h"
#include "walk.h"

#define NAME_CACHE_BITS	12

/* A path takes far more room here than in a trie, so a report needs a limit. */
#define RAM_SHARE	8

/* How a cached address was named. */
enum name_style {
	NAME_RETURN,
	NAME_EXACT,
	NAME_SUBJECT,
	NAME_COPIED,
};

/* The state of adding one table or report to another. */
struct merge {
	struct callpath_report	*report;
	u64			lost;
	char			text[KSYM_SYMBOL_LEN];

	/* A symbol lookup costs thousands of instructions, and frames recur. */
	struct name_cache {
		unsigned long			key;
		const struct callpath_name	*name;
	} cache[1 << NAME_CACHE_BITS];

	/* The path to look up, with room for a subject and all its frames. */
	struct callpath_path	*probe;
};

static size_t path_size(unsigned int nr_names)
{
	return offsetof(struct callpath_path, names[nr_names]);
}

static int name_cmp(const void *text, const struct rb_node *node)
{
	return strcmp(text, rb_entry(node, struct callpath_name, node)->text);
}

static bool name_less(struct rb_node *a, const struct rb_node *b)
{
	return name_cmp(rb_entry(a, struct callpath_name, node)->text, b) < 0;
}

static int path_cmp(const void *key, const struct rb_node *node)
{
	const struct callpath_path *b = rb_entry(node, struct callpath_path, node);
	const struct callpath_path *a = key;
	int i;

	if (a->nr_names != b->nr_names)
		return a->nr_names - b->nr_names;

	for (i = 0; i < a->nr_names; i++) {
		if (a->names[i] != b->names[i])
			return a->names[i] < b->names[i] ? -1 : 1;
	}
	return (a->truncated - b->truncated) ?: a->weighted - b->weighted;
}

static bool path_less(struct rb_node *a, const struct rb_node *b)
{
	return path_cmp(rb_entry(a, struct callpath_path, node), b) < 0;
}

/* A report also leaves as much memory to others as it has taken. */
static size_t report_room(const struct callpath_report *report)
{
	return min_t(size_t, report->limit, si_mem_available() * PAGE_SIZE);
}

bool callpath_report_is_large(const struct callpath_report *report)
{
	return report->bytes > report_room(report) / 2;
}

static void *merge_alloc(struct merge *merge, size_t size)
{
	struct callpath_report *report = merge->report;
	void *mem;

	size = kmalloc_size_roundup(size);
	if (report->bytes + size > report_room(report))
		return NULL;

	/* Failing is better than waking the OOM killer. */
	mem = kmalloc(size, GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (mem)
		report->bytes += size;
	return mem;
}

static const struct callpath_name *merge_name(struct merge *merge, const char *text)
{
	struct rb_node *node = rb_find(text, &merge->report->names, name_cmp);
	size_t len = strlen(text) + 1;
	struct callpath_name *name;

	if (node)
		return rb_entry(node, struct callpath_name, node);

	name = merge_alloc(merge, struct_size(name, text, len));
	if (name) {
		memcpy(name->text, text, len);
		rb_add(&name->node, &merge->report->names, name_less);
	}
	return name;
}

/* The slot for @addr, with no name in it if it held another. */
static struct name_cache *merge_cache(struct merge *merge, unsigned long addr,
				      enum name_style style)
{
	/* The top bits are the same in all kernel addresses. */
	unsigned long key = addr << 2 | style;
	struct name_cache *slot = &merge->cache[hash_long(key, NAME_CACHE_BITS)];

	if (slot->key != key)
		*slot = (struct name_cache) { .key = key };
	return slot;
}

static const struct callpath_name *merge_task(struct merge *merge,
					      const struct callpath_task *task)
{
	char comm[sizeof(task->comm) * 4];
	char *end = comm;
	int i;

	/* The name is the task's to choose, and must stay one harmless word. */
	for (i = 0; i < sizeof(task->comm) - 1 && task->comm[i]; i++) {
		u8 c = task->comm[i];

		end += sprintf(end, c > ' ' && c <= '~' && c != '\\' ? "%c" : "\\x%02x", c);
	}
	*end = '\0';

	snprintf(merge->text, sizeof(merge->text), "timer pid=%u comm=%s exec=%u",
		 task->tgid, comm, task->exec);
	return merge_name(merge, merge->text);
}

static const struct callpath_name *merge_node(struct merge *merge, const struct callpath_node *node)
{
	bool subject = node->parent->type == CALLPATH_ROOT;
	bool exact = node->flags & CALLPATH_EXACT;
	const struct callpath_name *name;
	struct name_cache *slot = NULL;

	switch (node->type) {
	case CALLPATH_TASK:
		return merge_task(merge, callpath_node_payload(node));
	case CALLPATH_EVENT:
		return merge_name(merge, callpath_node_payload(node));
	case CALLPATH_USER:
		snprintf(merge->text, sizeof(merge->text), "<%016lx>", node->key);
		return merge_name(merge, merge->text);
	case CALLPATH_TRANSIENT:
		strscpy(merge->text, callpath_node_payload(node), sizeof(merge->text));
		break;
	default:
		slot = merge_cache(merge, node->key,
				   subject ? NAME_SUBJECT : exact ? NAME_EXACT : NAME_RETURN);
		if (slot->name)
			return slot->name;
		callpath_name_address(merge->text, node->key, exact);
	}

	if (subject)
		callpath_name_subject(merge->text, node->type == CALLPATH_FRAME ? node->key : 0);

	name = merge_name(merge, merge->text);
	if (slot)
		slot->name = name;
	return name;
}

/* Add the probe to the report. */
static int merge_probe(struct merge *merge)
{
	struct callpath_report *report = merge->report;
	struct callpath_path *probe = merge->probe;
	size_t size = path_size(probe->nr_names);
	struct callpath_path *path;
	struct rb_node *node;

	if (report->all_or_nothing && fatal_signal_pending(current))
		return -EINTR;

	node = rb_find(probe, &report->paths, path_cmp);
	if (node) {
		path = rb_entry(node, struct callpath_path, node);
		path->count += probe->count;
		path->weight += probe->weight;
	} else {
		path = merge_alloc(merge, size);
		if (!path)
			return -ENOMEM;

		*path = *probe;
		memcpy(path->names, probe->names, flex_array_size(path, names, probe->nr_names));
		INIT_LIST_HEAD(&path->rank);
		rb_add(&path->node, &report->paths, path_less);
		report->nr_paths++;
	}

	report->hits += probe->count;
	return 0;
}

static int merge_leaf(struct merge *merge, const struct callpath_node *leaf, u64 count)
{
	struct callpath_path *probe = merge->probe;
	const struct callpath_node *subject = leaf;
	const struct callpath_node *node;
	int i;

	while (subject->parent->type != CALLPATH_ROOT)
		subject = subject->parent;

	probe->count = count;
	probe->weighted = subject->flags & CALLPATH_WEIGHTED;
	probe->weight = probe->weighted ? local64_read(&leaf->weight) : 0;
	probe->truncated = leaf->key;
	/* A function is the first frame of its paths; other subjects are none. */
	probe->nr_names = leaf->depth + !subject->depth;

	i = probe->nr_names;
	for (node = leaf->parent; node->type != CALLPATH_ROOT; node = node->parent) {
		if (node->flags & CALLPATH_HIDDEN)
			continue;

		probe->names[--i] = merge_node(merge, node);
		if (!probe->names[i])
			return -ENOMEM;
	}
	return merge_probe(merge);
}

static int merge_table_node(const struct callpath_node *node, void *data)
{
	struct merge *merge = data;
	u64 count;

	if (node->type != CALLPATH_LEAF)
		return 0;

	count = local64_read(&node->count);
	if (count && merge_leaf(merge, node, count))
		merge->lost += count;
	return merge->lost && merge->report->all_or_nothing;
}

static struct merge *merge_begin(struct callpath_report *report)
{
	struct merge *merge;

	merge = kvzalloc(sizeof(*merge) + path_size(CALLPATH_DEPTH_MAX + 1),
			 GFP_KERNEL | __GFP_NOWARN);
	if (merge) {
		merge->report = report;
		merge->probe = (void *)(merge + 1);
	}
	return merge;
}

/**
 * callpath_report_add_table - add a table's counts to a report
 * @report: the report
 * @table: the table, whose code must still be loaded
 *
 * Return: the hits that there was no room for.
 */
u64 callpath_report_add_table(struct callpath_report *report, struct callpath_table *table)
{
	struct merge *merge = merge_begin(report);
	u64 lost;

	if (!merge)
		return callpath_table_held(table);

	callpath_table_each(table, merge_table_node, merge);
	lost = merge->lost;
	kvfree(merge);
	return lost;
}

static int merge_path(struct merge *merge, const struct callpath_path *path)
{
	struct name_cache *slot;
	int i;

	*merge->probe = *path;
	for (i = 0; i < path->nr_names; i++) {
		slot = merge_cache(merge, (unsigned long)path->names[i], NAME_COPIED);
		slot->name = slot->name ?: merge_name(merge, path->names[i]->text);
		if (!slot->name)
			return -ENOMEM;
		merge->probe->names[i] = slot->name;
	}
	return merge_probe(merge);
}

int callpath_report_add_report(struct callpath_report *report,
			       const struct callpath_report *other)
{
	struct rb_node *node;
	struct merge *merge;
	int ret = 0;

	if (!other->nr_paths)
		return 0;

	merge = merge_begin(report);
	if (!merge)
		return -ENOMEM;

	for (node = rb_first(&other->paths); node && !ret; node = rb_next(node)) {
		ret = merge_path(merge, rb_entry(node, struct callpath_path, node));
		cond_resched();
	}
	kvfree(merge);
	return ret;
}

/* Most frequent first, then by name, so that two readings agree. */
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
	return path_cmp(a, &b->node);
}

void callpath_report_rank(struct callpath_report *report)
{
	struct rb_node *node;

	INIT_LIST_HEAD(&report->ranking);
	for (node = rb_first(&report->paths); node; node = rb_next(node))
		list_add_tail(&rb_entry(node, struct callpath_path, node)->rank, &report->ranking);

	list_sort(NULL, &report->ranking, rank_cmp);
}

void callpath_report_init(struct callpath_report *report)
{
	*report = (struct callpath_report) { .paths = RB_ROOT, .names = RB_ROOT };
	report->limit = totalram_pages() / RAM_SHARE * PAGE_SIZE;
	INIT_LIST_HEAD(&report->ranking);
}

void callpath_report_clear(struct callpath_report *report)
{
	struct callpath_path *path, *next_path;
	struct callpath_name *name, *next_name;

	rbtree_postorder_for_each_entry_safe(path, next_path, &report->paths, node) {
		kfree(path);
		cond_resched();
	}
	rbtree_postorder_for_each_entry_safe(name, next_name, &report->names, node)
		kfree(name);

	callpath_report_init(report);
}

/* Replace the paths of @report by those of @from, which must never have been ranked. */
void callpath_report_move(struct callpath_report *report, struct callpath_report *from)
{
	callpath_report_clear(report);
	report->paths = from->paths;
	report->names = from->names;
	report->nr_paths = from->nr_paths;
	report->hits = from->hits;
	report->bytes = from->bytes;
	callpath_report_init(from);
}

/* The names go with the last path. */
void callpath_report_remove(struct callpath_report *report, struct callpath_path *path)
{
	report->bytes -= kmalloc_size_roundup(path_size(path->nr_names));
	report->hits -= path->count;
	rb_erase(&path->node, &report->paths);
	list_del(&path->rank);
	kfree(path);

	if (!--report->nr_paths)
		callpath_report_clear(report);
}

static void append(char *buf, size_t size, size_t *len, const char *text)
{
	size_t add = strlen(text);

	if (*len + add <= size)
		memcpy(buf + *len, text, add);
	*len += add;
}

/* Return the length of the path's text, which is in @buf if it fits in @size. */
size_t callpath_path_format(const struct callpath_path *path, char *buf, size_t size)
{
	char number[32];
	size_t len = 0;
	int i;

	snprintf(number, sizeof(number), "%llu hits: ", path->count);
	append(buf, size, &len, number);
	append(buf, size, &len, path->names[0]->text);
	if (path->weighted) {
		snprintf(number, sizeof(number), " weight=%llu", path->weight);
		append(buf, size, &len, number);
	}

	for (i = 1; i < path->nr_names; i++) {
		append(buf, size, &len, "\n <= ");
		append(buf, size, &len, path->names[i]->text);
	}
	if (path->truncated)
		append(buf, size, &len, "\n <= ...");
	append(buf, size, &len, "\n ===========\n");

	return len;
}

/* The first line of paths and paths_pipe, but for its end. */
size_t callpath_heading_format(char *buf, const u64 *counters)
{
	return scnprintf(buf, CALLPATH_HEADING_SIZE,
			 "# callpath: hits=%llu dropped=%llu missed=%llu truncated=%llu",
			 counters[CALLPATH_HITS], counters[CALLPATH_DROPPED],
			 counters[CALLPATH_MISSED], counters[CALLPATH_TRUNCATED]);
}
