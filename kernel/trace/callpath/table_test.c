// SPDX-License-Identifier: GPL-2.0
/*
 * KUnit tests of the path table, and of reports made from it.
 */
#include <linux/sizes.h>

#include <kunit/test.h>

#include "report.h"

struct fixture {
	struct callpath_table	*tables[2];
	struct callpath_report	reports[2];
};

static int fixture_init(struct kunit *test)
{
	struct fixture *fix = kunit_kzalloc(test, sizeof(*fix), GFP_KERNEL);
	int i;

	if (!fix)
		return -ENOMEM;

	test->priv = fix;
	for (i = 0; i < ARRAY_SIZE(fix->tables); i++) {
		callpath_report_init(&fix->reports[i]);
		fix->tables[i] = callpath_table_alloc(SZ_256K, NUMA_NO_NODE);
		if (!fix->tables[i])
			return -ENOMEM;
		callpath_table_reset(fix->tables[i], CALLPATH_DEPTH_MAX);
		local_inc(&fix->tables[i]->counters[CALLPATH_HITS]);
	}
	return 0;
}

static void fixture_exit(struct kunit *test)
{
	struct fixture *fix = test->priv;
	int i;

	for (i = 0; fix && i < ARRAY_SIZE(fix->tables); i++) {
		callpath_report_clear(&fix->reports[i]);
		callpath_table_free(fix->tables[i]);
	}
}

static struct callpath_table *first_table(struct kunit *test)
{
	return ((struct fixture *)test->priv)->tables[0];
}

static struct callpath_node *add(struct callpath_table *table, struct callpath_node *parent,
				 enum callpath_type type, unsigned long key, const char *name)
{
	struct callpath_node want = {
		.key	= key,
		.parent	= parent,
		.type	= type,
		.depth	= parent->depth + (type != CALLPATH_LEAF),
	};

	return callpath_table_add(table, &want, name, name ? strlen(name) + 1 : 0);
}

/* Count @hits for the function "f" called by @caller. */
static void add_path(struct kunit *test, struct callpath_table *table, const char *caller,
		     bool truncated, u64 hits)
{
	struct callpath_node *node = add(table, &table->root, CALLPATH_TRANSIENT, 1, "f");

	KUNIT_ASSERT_NOT_NULL(test, node);
	node = add(table, node, CALLPATH_TRANSIENT, 2, caller);
	KUNIT_ASSERT_NOT_NULL(test, node);
	node = add(table, node, CALLPATH_LEAF, truncated, NULL);
	KUNIT_ASSERT_NOT_NULL(test, node);
	local64_set(&node->count, hits);
}

static int count_node(const struct callpath_node *node, void *data)
{
	++*(int *)data;
	return 0;
}

static int count_nodes(struct callpath_table *table)
{
	int nodes = 0;

	callpath_table_each(table, count_node, &nodes);
	return nodes;
}

static void expect_ranking(struct kunit *test, struct callpath_report *report, const char *expected)
{
	struct callpath_path *path;
	DECLARE_SEQ_BUF(text, 256);

	callpath_report_rank(report);
	list_for_each_entry(path, &report->ranking, rank)
		callpath_format_path(&text, path);
	KUNIT_EXPECT_STREQ(test, seq_buf_str(&text), expected);
}

static void nodes_differ_by_parent_type_and_key(struct kunit *test)
{
	struct callpath_table *table = first_table(test);
	struct callpath_node *root = &table->root;
	struct callpath_node *outer, *inner;

	inner = add(table, root, CALLPATH_FRAME, 1, NULL);
	KUNIT_ASSERT_NOT_NULL(test, inner);
	KUNIT_EXPECT_NULL(test, callpath_table_find(table, inner, CALLPATH_FRAME, 1));

	outer = add(table, inner, CALLPATH_FRAME, 1, NULL);
	KUNIT_EXPECT_PTR_EQ(test, callpath_table_find(table, root, CALLPATH_FRAME, 1), inner);
	KUNIT_EXPECT_PTR_EQ(test, callpath_table_find(table, inner, CALLPATH_FRAME, 1), outer);
	KUNIT_EXPECT_NULL(test, callpath_table_find(table, root, CALLPATH_FRAME, 2));
	KUNIT_EXPECT_NULL(test, callpath_table_find(table, root, CALLPATH_LEAF, 1));
}

static void reused_address_differs_by_payload(struct kunit *test)
{
	struct callpath_table *table = first_table(test);
	struct callpath_node *old, *new;

	old = add(table, &table->root, CALLPATH_TRANSIENT, 1, "old");
	KUNIT_ASSERT_NOT_NULL(test, old);
	KUNIT_EXPECT_NULL(test, callpath_table_find_payload(table, old, "new", 4));

	new = add(table, &table->root, CALLPATH_TRANSIENT, 1, "new");
	KUNIT_EXPECT_PTR_EQ(test, callpath_table_find_payload(table, old, "old", 4), old);
	KUNIT_EXPECT_PTR_EQ(test, callpath_table_find_payload(table, old, "new", 4), new);
}

static void full_table_keeps_all_and_stays_quick(struct kunit *test)
{
	struct callpath_table *table = first_table(test);
	unsigned long base = (unsigned long)count_nodes;
	struct callpath_node *root = &table->root;
	struct callpath_node *node;
	int nodes = 0, steps = 0;
	u32 offset;
	int i;

	/* Spaced like functions, as under the root when nothing is filtered. */
	while (add(table, root, CALLPATH_FRAME, base + nodes * 16, NULL))
		nodes++;

	KUNIT_EXPECT_TRUE(test, callpath_table_full(table));
	KUNIT_EXPECT_LE(test, local_read(&table->used), SZ_256K);
	KUNIT_EXPECT_GT(test, nodes, 5000);
	KUNIT_EXPECT_EQ(test, count_nodes(table), nodes);

	for (i = 0; i < nodes; i++) {
		node = callpath_table_find(table, root, CALLPATH_FRAME, base + i * 16);
		KUNIT_ASSERT_NOT_NULL(test, node);
		KUNIT_ASSERT_EQ(test, node->key, base + i * 16);

		offset = *callpath_table_bucket(table, root, node->key);
		for (steps++; callpath_table_node(table, offset) != node; steps++)
			offset = callpath_table_node(table, offset)->next;
	}
	KUNIT_EXPECT_LT(test, steps, 2 * nodes);
}

static void reset_empties_and_gives_new_ids(struct kunit *test)
{
	struct callpath_table *table = first_table(test);
	struct callpath_node *before, *after;
	u64 id;

	before = add(table, &table->root, CALLPATH_LEAF, 0, NULL);
	id = callpath_table_id(table, before);

	callpath_table_reset(table, 1);
	KUNIT_EXPECT_EQ(test, local_read(&table->counters[CALLPATH_HITS]), 0);
	KUNIT_EXPECT_NULL(test, callpath_table_find(table, &table->root, CALLPATH_LEAF, 0));

	after = add(table, &table->root, CALLPATH_LEAF, 0, NULL);
	KUNIT_EXPECT_PTR_EQ(test, after, before);
	KUNIT_EXPECT_GE(test, callpath_table_id(table, after), id + SZ_256K);
}

static void report_merges_and_ranks(struct kunit *test)
{
	struct fixture *fix = test->priv;
	struct callpath_report *report = &fix->reports[0];

	/* Twins in one table are what an NMI leaves behind. */
	add_path(test, fix->tables[0], "c", false, 2);
	add_path(test, fix->tables[0], "c", false, 3);
	add_path(test, fix->tables[1], "c", false, 4);
	add_path(test, fix->tables[1], "c", true, 7);
	add_path(test, fix->tables[1], "a", false, 7);
	add_path(test, fix->tables[1], "never", false, 0);

	KUNIT_EXPECT_EQ(test, callpath_report_add_table(report, fix->tables[0]), 0);
	KUNIT_EXPECT_EQ(test, callpath_report_add_table(report, fix->tables[1]), 0);
	KUNIT_EXPECT_EQ(test, report->hits, 23);
	expect_ranking(test, report,
		       "9 hits: f\n <= c\n ===========\n"
		       "7 hits: f\n <= a\n ===========\n"
		       "7 hits: f\n <= c\n <= ...\n ===========\n");
}

static void report_at_its_limit_counts_the_loss(struct kunit *test)
{
	struct fixture *fix = test->priv;
	struct callpath_report *report = &fix->reports[0];

	add_path(test, fix->tables[0], "known", false, 1);
	add_path(test, fix->tables[1], "known", false, 2);
	add_path(test, fix->tables[1], "new", false, 40);

	KUNIT_EXPECT_EQ(test, callpath_report_add_table(report, fix->tables[0]), 0);
	report->limit = report->bytes;
	KUNIT_EXPECT_EQ(test, callpath_report_add_table(report, fix->tables[1]), 40);
	expect_ranking(test, report, "3 hits: f\n <= known\n ===========\n");
}

static void copy_outlives_its_source(struct kunit *test)
{
	struct fixture *fix = test->priv;
	struct callpath_report *source = &fix->reports[0];

	add_path(test, fix->tables[0], "a", false, 5);
	callpath_report_add_table(source, fix->tables[0]);
	KUNIT_ASSERT_EQ(test, callpath_report_add_report(&fix->reports[1], source), 0);

	callpath_report_rank(source);
	callpath_report_remove(source, list_first_entry(&source->ranking, struct callpath_path,
							rank));
	KUNIT_EXPECT_EQ(test, source->hits, 0);
	KUNIT_EXPECT_EQ(test, source->bytes, 0);
	expect_ranking(test, &fix->reports[1], "5 hits: f\n <= a\n ===========\n");
}

static struct kunit_case callpath_table_cases[] = {
	KUNIT_CASE(nodes_differ_by_parent_type_and_key),
	KUNIT_CASE(reused_address_differs_by_payload),
	KUNIT_CASE(full_table_keeps_all_and_stays_quick),
	KUNIT_CASE(reset_empties_and_gives_new_ids),
	KUNIT_CASE(report_merges_and_ranks),
	KUNIT_CASE(report_at_its_limit_counts_the_loss),
	KUNIT_CASE(copy_outlives_its_source),
	{ }
};

static struct kunit_suite callpath_table_suite = {
	.name		= "callpath_table",
	.init		= fixture_init,
	.exit		= fixture_exit,
	.test_cases	= callpath_table_cases,
};

kunit_test_suite(callpath_table_suite);
