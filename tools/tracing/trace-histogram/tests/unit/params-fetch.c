// SPDX-License-Identifier: GPL-2.0
#include "params/fetch.h"
#include "params/filter.h"
#include "tests/unit/unit.h"

static const struct value_type word = { VALUE_UNSIGNED, sizeof(long) };

static void a_pair_takes_two_registers(void **state)
{
	struct fetch fetch = {};

	fetch_begin_call(&fetch, &word);
	fetch_add_next(&fetch, "node", &(struct value_type){ VALUE_SIGNED, 4 });
	fetch_add_next(&fetch, "pair", &(struct value_type){ VALUE_AGGREGATE, 2 * sizeof(long) });
	fetch_add_next(&fetch, "gfp", &(struct value_type){ VALUE_UNSIGNED, 4, "gfp_t" });
	assert_string_equal(fetch.text, " node=$arg1:s32 gfp=$arg4:x32");
	assert_int_equal(fetch.missing, 1);
}

static void nothing_is_guessed_after_an_unknown_type(void **state)
{
	struct fetch fetch = {};

	fetch_add_next(&fetch, "odd", &(struct value_type){});
	fetch_add_next(&fetch, "size", &word);
	assert_string_equal(fetch.text, "");
	assert_int_equal(fetch.missing, 2);
}

static void a_name_cannot_add_to_the_command(void **state)
{
	struct fetch fetch = {};

	fetch_add(&fetch, "a\n-:other/probe", &word, "%di");
	fetch_add(&fetch, "a b", &word, "%di");
	fetch_add(&fetch, NULL, &word, "%di");
	assert_string_equal(fetch.text, "");
	for (int i = 0; i < MAX_FETCH_TEXT; i++)
		fetch_add(&fetch, "size", &(struct value_type){ VALUE_UNSIGNED, 4 }, "%di");
	assert_true(span_ends(span_of(fetch.text), " size=%di:u32"));
}

static void filters_name_their_fields(void **state)
{
	static const char *const cases[][3] = {
		{ NULL, NULL, "" },
		{ "size > 4096 && !(flags & 0x100 || common_pid == 1)", "size", "" },
		{ "comm == \"a && node\" || size<2", NULL, "" },
		{ "size > 1 && (node==-1)", "bytes", "node" },
		{ "siz > 1", NULL, "siz" },
		{ NULL, "arg1", "arg1" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_true(span_is(filter_missing_field(cases[i][0], cases[i][1],
							 " size=$arg1:u64 flags=$arg2:x32"),
				    cases[i][2]));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pair_takes_two_registers),
		cmocka_unit_test(nothing_is_guessed_after_an_unknown_type),
		cmocka_unit_test(a_name_cannot_add_to_the_command),
		cmocka_unit_test(filters_name_their_fields),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
