// SPDX-License-Identifier: GPL-2.0
/* This program stands in for a vmlinux: the linker gives it an _etext, and main() as _stext. */
#include "base/span.h"
#include "params/dwarf.h"
#include "tests/unit/unit.h"

#define SELF	"/proc/self/exe"

typedef u32 gfp_t;

static char *stext;

static ATTRIBUTE(noipa) long sink(long value)
{
	return value;
}

static inline ATTRIBUTE(always_inline) long sample_inline(u64 size, int node)
{
	return sink(size) + sink(node);
}

static ATTRIBUTE(noipa) long sample_real(u64 size, const gfp_t gfp, short level, void *data)
{
	return sample_inline(size, 7) + gfp + level + !data;
}

static u64 offset_of(void *function)
{
	return (char *)function - stext;
}

static void parameters_of_a_real_function(void **state)
{
	struct kernel_dwarf *kd = kernel_dwarf_open(SELF, NULL);
	struct fetch fetch = {};

	assert_true(kernel_dwarf_params(kd, offset_of(sample_real), false, &fetch));
	assert_string_equal(fetch.text,
			    " size=$arg1:u64 gfp=$arg2:x32 level=$arg3:s16 data=$arg4:x64");
	assert_false(kernel_dwarf_params(kd, 1ULL << 40, false, &fetch));
	kernel_dwarf_close(kd);
}

static bool is_sample(const char *name, void *data)
{
	return span_starts(span_of(name), "sample_inl");
}

static void check_copy(const struct inlined_copy *copy, void *found)
{
	assert_string_equal(copy->name, "sample_inline");
	assert_in_range(copy->offset, offset_of(sample_real), offset_of(sample_real) + 64);
	assert_non_null(strstr(copy->fetch.text, " size=%"));
	assert_non_null(strstr(copy->fetch.text, " node=\\7:s32"));
	++*(int *)found;
}

static void an_inlined_copy_has_registers_and_constants(void **state)
{
	struct kernel_dwarf *kd = kernel_dwarf_open(SELF, NULL);
	int found = 0;

	assert_int_equal(kernel_dwarf_inlined(kd, is_sample, check_copy, &found), 0);
	assert_int_equal(found, 1);
	kernel_dwarf_close(kd);
}

static void another_kernel_is_refused(void **state)
{
	assert_null(kernel_dwarf_open(SELF, "/proc/self/status"));
	assert_null(kernel_dwarf_open("/proc/self/status", NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(parameters_of_a_real_function),
		cmocka_unit_test(an_inlined_copy_has_registers_and_constants),
		cmocka_unit_test(another_kernel_is_refused),
	};

	stext = (char *)main;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
