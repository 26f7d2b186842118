// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "host/functions.h"
#include "tests/unit/unit.h"

/* With the kmalloc entry points of a stock 6.12, where one calls another. */
static const char listed[] =
	"__kmalloc_noprof\n"
	"__kmalloc_large_node_noprof\n"
	"___kmalloc_large_node\n"
	"kmalloc_reserve\n"
	"show\n"
	"show.cold\n"
	"show\n"
	"walk\n"
	"walk.part.0\n"
	"show [ext4]\n";

static struct function_list select_all(const char *pattern)
{
	struct function_list list = {};

	assert_int_equal(functions_match(pattern, &list), 0);
	for (size_t i = 0; i < list.nr; i++)
		list.items[i]->selected = true;
	return list;
}

static bool same_call(const char *callee, const char *caller)
{
	return functions_same_call(intern(callee), intern(caller));
}

static void large_kmalloc_is_one_call(void **state)
{
	struct function_list list = select_all("kmalloc*");

	assert_int_equal(list.nr, 3);
	assert_true(same_call("__kmalloc_large_node_noprof", "__kmalloc_noprof"));
	assert_false(same_call("__kmalloc_large_node_noprof", "kmalloc_reserve"));
	assert_false(same_call("__kmalloc_large_node_noprof", "alloc_something"));
	assert_false(same_call("__kmalloc_noprof", "__kmalloc_noprof"));
	free(list.items);
}

static void part_is_one_call_only_with_its_head(void **state)
{
	free(select_all("walk.part.0").items);
	assert_false(same_call("walk.part.0", "walk"));
	free(select_all("walk").items);
	assert_true(same_call("walk.part.0", "walk"));
	/* Recursion. */
	assert_false(same_call("walk", "walk.part.0"));
	assert_false(same_call("walk.part.0", "walk.part.0"));
}

static void namesakes_are_told_apart(void **state)
{
	struct function_list all = select_all("show"), ext4 = select_all("s*:mod:ext4");

	assert_int_equal(all.nr, 3);
	assert_int_equal(all.items[1]->index, 7);
	assert_int_equal(all.items[1]->twin, 1);
	assert_int_equal(all.items[2]->twin, 0);
	assert_int_equal(ext4.nr, 1);
	assert_ptr_equal(ext4.items[0], all.items[2]);
	free(all.items);
	free(ext4.items);
}

static void a_module_is_chosen_as_reports_name_it(void **state)
{
	struct function_list list = select_all("show@ext4");

	assert_int_equal(list.nr, 1);
	assert_string_equal(function_selector(list.items[0]), "show@ext4");
	free(list.items);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(large_kmalloc_is_one_call),
		cmocka_unit_test(part_is_one_call_only_with_its_head),
		cmocka_unit_test(namesakes_are_told_apart),
		cmocka_unit_test(a_module_is_chosen_as_reports_name_it),
	};

	functions_use_list(listed);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
