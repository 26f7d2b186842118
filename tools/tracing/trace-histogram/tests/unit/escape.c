// SPDX-License-Identifier: GPL-2.0
#include "base/escape.h"
#include "tests/unit/unit.h"

static void text_comes_back(void **state)
{
	static const char *const cases[][2] = {
		{ "plain \xc3\xa9", "plain \xc3\xa9" },
		{ "\033[2J\n", "\\x1b[2J\\x0a" },
		{ "\xff\xc0\x80", "\\xff\\xc0\\x80" },
		{ "\xc2\x9b", "\\xc2\\x9b" },
		{ "\xe2\x80\xae", "\\xe2\\x80\\xae" },
		{ "\\b \\x41", "\\b \\x5cx41" },
	};
	char buf[64];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_string_equal(escape_copy(buf, sizeof(buf), cases[i][0]), cases[i][1]);
		buf[unescape(buf, strlen(buf))] = '\0';
		assert_string_equal(buf, cases[i][0]);
	}
}

static void copy_never_splits_an_escape(void **state)
{
	char buf[6];

	assert_string_equal(escape_copy(buf, sizeof(buf), "ab\001"), "ab");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_comes_back),
		cmocka_unit_test(copy_never_splits_an_escape),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
