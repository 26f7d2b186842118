// SPDX-License-Identifier: GPL-2.0
#include "symbols/demangle.h"
#include "tests/unit/fixture.h"

static const char *map_path;

static void write_map(const char *mode, const char *text)
{
	FILE *file = fopen(map_path, mode);

	assert_non_null(file);
	fputs(text, file);
	fclose(file);
}

static int begin(void **state)
{
	map_path = intern_printf("/tmp/perf-%d.map", getpid());
	start_over((struct symbols_opts){});
	map(getpid(), clock_ns(CLOCK_MONOTONIC), "//anon", 0x1000, 0x9000);
	return 0;
}

static int end(void **state)
{
	return unlink(map_path);
}

static const struct frame *frame_at(u64 address)
{
	return symbols_function(symbols, getpid(), clock_ns(CLOCK_MONOTONIC), address);
}

static void reads_every_spelling(void **state)
{
	write_map("w", "\357\273\2771000 10 JS:*fib /a b.js:1:2\r\n"
		       "0x2000 0x10 with 0x\r"
		       "not a line\n\n"
		       "3000 ffffffffffffffff wraps\n"
		       "  0X4A00\t1F\ttabs\t\n");
	assert_string_equal(frame_at(0x100f)->label, "JS:*fib /a b.js:1:2");
	assert_string_equal(frame_at(0x1010)->label, "0x1010");
	assert_string_equal(frame_at(0x2004)->site, "with 0x+0x4/0x10");
	assert_string_equal(frame_at(0x3000)->label, "0x3000");
	assert_string_equal(frame_at(0x4a1e)->label, "tabs");
}

static void new_code_ends_the_old(void **state)
{
	write_map("w", "1000 100 old\n");
	assert_string_equal(frame_at(0x1010)->label, "old");
	write_map("a", "1008 10 new\n");
	assert_string_equal(frame_at(0x1010)->label, "new");
	assert_string_equal(frame_at(0x1080)->label, "0x1080");
}

static void late_name_reaches_the_report(void **state)
{
	const struct frame *frame = frame_at(0x1010);
	struct model *model = model_new(0), *complete;

	model_add(model, &(struct hit){ "timer", &frame, 1, .task = TASK_UNKNOWN, { 3 } });
	write_map("w", "1000 100 half a na");
	assert_null(frame_at(0x1010)->name);
	write_map("a", "me");
	complete = symbols_complete(symbols, model);
	assert_string_equal(complete->paths[0]->frames[0]->label, "half a name");
	assert_int_equal(complete->paths[0]->measures.hits, 3);
	model_free(complete);
	model_free(model);
}

static void file_of_an_earlier_process_is_not_used(void **state)
{
	write_map("w", "1000 100 stale\n");
	shell(intern_printf("touch -d '1 minute ago' %s", map_path));
	assert_string_equal(frame_at(0x1010)->label, "0x1010");
}

static void pipe_is_not_opened(void **state)
{
	assert_int_equal(mkfifo(map_path, 0600), 0);
	assert_string_equal(frame_at(0x1010)->label, "0x1010");
}

static void names_are_demangled_whole(void **state)
{
#ifndef HAVE_LIBIBERTY
	skip();
#endif
	assert_string_equal(demangle("_ZN3geo4areaIdEET_RKS1_i"),
			    "double geo::area<double>(double const&, int)");
	assert_string_equal(demangle("_ZN4demo4spin17h0123456789abcdefE"), "demo::spin");
	assert_string_equal(demangle("_RNvCs1234_4demo4spin"), "demo::spin");
	assert_string_equal(demangle("_Z_nonsense"), "_Z_nonsense");
	assert_string_equal(demangle("i"), "i");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(reads_every_spelling, begin, end),
		cmocka_unit_test_setup_teardown(new_code_ends_the_old, begin, end),
		cmocka_unit_test_setup_teardown(late_name_reaches_the_report, begin, end),
		cmocka_unit_test_setup_teardown(file_of_an_earlier_process_is_not_used, begin, end),
		cmocka_unit_test_setup_teardown(pipe_is_not_opened, begin, end),
		cmocka_unit_test(names_are_demangled_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
