// SPDX-License-Identifier: GPL-2.0
#include "capture/bpf/filter.h"
#include "tests/unit/unit.h"

/* The fields are "a" to "c", of 4 bytes, and only "c" is signed. */
static bool find(struct span name, struct field *field, const void *data)
{
	*field = (struct field){ span_first(name) - 'a', 4, span_is(name, "c") };
	return span_len(name) == 1 && field->offset < 3;
}

/* As the program does it. */
static bool passes(const struct slot *slot, const s64 *values)
{
	u32 next = 0;

	while (next < MAX_TERMS) {
		const struct term *term = &slot->terms[next];
		s64 value = values[term->field.offset], other = term->value;
		bool results[] = { value == other, value < other, value > other, value & other };

		assert_true(term->next[results[term->comparison]] > next);
		next = term->next[results[term->comparison]];
	}
	assert_in_range(next, FILTER_PASS, FILTER_FAIL);
	return next == FILTER_PASS;
}

/* The kernel's filters are a part of C, so let the compiler say what each means. */
#define check(expression) \
	do { \
		struct slot slot; \
		assert_true(filter_compile(&slot, #expression, find, NULL)); \
		for (int i = 0; i < 125; i++) { \
			s64 a = i % 5, b = i / 5 % 5, c = i / 25 - 2; \
			assert_int_equal(passes(&slot, (s64[]){ a, b, c }), !!(expression)); \
		} \
	} while (0)

static void filters_mean_what_they_do_in_c(void **state)
{
	check(a == 1);
	check(c <= -1);
	check(a != 0x2 && b >= 03);
	check((a < 2 && b > 2) || c == -2);
	check(a < 2 || (b > 2 && (c & 1)));
	check(!(a == 1 || b == 2) && !(c > 0 && a & 2));
	check(!(!(a > 1) && (b < 1 || !(c >= 0 || a == 0))));
}

static void and_binds_tighter_than_or(void **state)
{
	struct slot slot;

	assert_true(filter_compile(&slot, "a==1||b==1&&c==1", find, NULL));
	assert_true(passes(&slot, (s64[]){ 1, 0, 0 }));
	assert_false(passes(&slot, (s64[]){ 0, 1, 0 }));
}

static void all_else_is_left_to_another_backend(void **state)
{
	static const char *const filters[] = {
		"", "a", "a >", "a > 1 x", "(a > 1", "a > 1)", "d == 1", "a == \"x\"", "a ~ 1",
		"a == -1", "a == 1x", "a == 99999999999999999999", "a > 1 &&", "a && b > 1",
		"a==1||a==2||a==3||a==4||a==5||a==6||a==7||a==8||a==9",
	};
	struct slot slot;

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
		assert_false(filter_compile(&slot, filters[i], find, NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(filters_mean_what_they_do_in_c),
		cmocka_unit_test(and_binds_tighter_than_or),
		cmocka_unit_test(all_else_is_left_to_another_backend),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
