// SPDX-License-Identifier: GPL-2.0
/* The libtraceevent plugin on entries that no kernel here writes: damaged, or foreign. */
#include <event-parse.h>
#include <trace-seq.h>

#include "base/util.h"
#include "tests/unit/unit.h"

#define TYPE_HIT	20
#define TYPE_DEF	21
#define ID		0x1200000034ULL
#define NO_PATH(why)	"id=1200000034 a [no path: " why "]"
#define UNDEFINED	NO_PATH("no callpath_def shown so far")
#define DAMAGED		"[damaged entry]"

/* A file, whose kernel has the functions a to z. */
struct file {
	struct tep_handle *tep;
	struct tep_plugin_list *plugins;
	struct trace_seq text;
	bool big_endian;
	int long_size;
	int cut_bytes;		/* taken off the end of each entry */
	u8 entry[96];
};

static u64 address_of(const struct file *file, char function)
{
	return (file->long_size == 8 ? 0xffff800080000000ULL : 0xc0000000) + function * 0x100;
}

static void add_format(struct file *file, const char *name, int type, const char *fields)
{
	char *format = xasprintf("name: %s\nID: %d\nformat:\n\t%s\n\n%s\nprint fmt: \"stock\"\n",
				 name, type, "field:u16 common_type; offset:0; size:2; signed:0;",
				 fields);

	assert_int_equal(tep_parse_event(file->tep, format, strlen(format), "ftrace"), 0);
	free(format);
}

static void file_open(struct file *file, bool big_endian, int long_size)
{
	char fields[512];

	*file = (struct file){ tep_alloc(), .big_endian = big_endian, .long_size = long_size };
	trace_seq_init(&file->text);
	tep_set_file_bigendian(file->tep, big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_flag(file->tep, TEP_DISABLE_SYS_PLUGINS);
	file->plugins = tep_load_plugins(file->tep);
	assert_non_null(file->plugins);

	tep_parse_header_page(file->tep, "", 0, long_size);
	for (char name[] = "a"; *name <= 'z'; ++*name)
		tep_register_function(file->tep, name, address_of(file, *name), NULL);

	sprintf(fields, "\tfield:u64 id; offset:8; size:8; signed:0;\n"
		"\tfield:unsigned long ip; offset:16; size:%d; signed:0;\n", long_size);
	add_format(file, "callpath", TYPE_HIT, fields);
	sprintf(fields, "\tfield:u64 id; offset:8; size:8; signed:0;\n"
		"\tfield:u16 depth; offset:16; size:2; signed:0;\n"
		"\tfield:u16 first; offset:18; size:2; signed:0;\n"
		"\tfield:u32 flags; offset:20; size:4; signed:0;\n"
		"\tfield:unsigned long frames[8]; offset:24; size:%d; signed:0;\n", 8 * long_size);
	add_format(file, "callpath_def", TYPE_DEF, fields);
}

static void file_close(struct file *file)
{
	tep_unload_plugins(file->plugins, file->tep);
	tep_free(file->tep);
	trace_seq_destroy(&file->text);
}

static void store(struct file *file, int offset, int size, u64 value)
{
	for (int i = 0; i < size; i++)
		file->entry[offset + (file->big_endian ? size - 1 - i : i)] = value >> 8 * i;
}

static const char *print(struct file *file, int type, int size)
{
	struct tep_record record = { .data = file->entry, .size = size - file->cut_bytes };

	store(file, 0, 2, type);
	store(file, 8, 8, ID);
	trace_seq_reset(&file->text);
	tep_print_event(file->tep, &file->text, &record, "%s", TEP_PRINT_INFO);
	return file->text.buffer;
}

static const char *hit(struct file *file)
{
	store(file, 16, file->long_size, address_of(file, 'a') + 4);
	return print(file, TYPE_HIT, 16 + file->long_size);
}

/* Each letter of @frames is a function, and a blank is no frame. */
static const char *define(struct file *file, int depth, int first, int flags, const char *frames)
{
	memset(file->entry, 0, sizeof(file->entry));
	store(file, 16, 2, depth);
	store(file, 18, 2, first);
	store(file, 20, 4, flags);
	for (int i = 0; frames[i]; i++)
		store(file, 24 + i * file->long_size, file->long_size,
		      frames[i] == ' ' ? 0 : address_of(file, frames[i]) + 4);
	return print(file, TYPE_DEF, 24 + 8 * file->long_size);
}

static int setup(void **state)
{
	static struct file file;

	file_open(&file, false, 8);
	*state = &file;
	return 0;
}

static int teardown(void **state)
{
	file_close(*state);
	return 0;
}

static void test_byte_orders_and_word_sizes(void **state)
{
	for (int kind = 0; kind < 4; kind++) {
		struct file file;

		file_open(&file, kind & 1, kind & 2 ? 4 : 8);
		define(&file, 10, 0, 1, "abcdefgh");
		assert_string_equal(define(&file, 10, 8, 1, "ij"),
				    "id=1200000034 depth=10 first=8 flags=1 <= i+0x4 <= j+0x4");
		assert_string_equal(hit(&file),
				    "id=1200000034 a <= b <= c <= d <= e <= f <= g <= h <= i <= j <= ...");
		file_close(&file);
	}
}

static void test_no_path_until_every_part_is_there(void **state)
{
	assert_string_equal(hit(*state), UNDEFINED);
	define(*state, 9, 8, 0, "i");
	define(*state, 9, 8, 0, "i");
	assert_string_equal(hit(*state), NO_PATH("a part of its definition is missing"));
	define(*state, 9, 0, 0, "abcdefgh");
	assert_string_equal(hit(*state), "id=1200000034 a <= b <= c <= d <= e <= f <= g <= h <= i");
}

static void test_an_address_with_no_name(void **state)
{
	define(*state, 2, 0, 0, "aA");
	assert_string_equal(hit(*state), "id=1200000034 a <= 0xffff800080004104");
}

static void test_definitions_that_disagree(void **state)
{
	static const struct { int flags; const char *frames; } others[] = {
		{ 0, "abd" }, { 0, "ab" }, { 0, "abcd" }, { 1, "abc" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		struct file file;

		file_open(&file, false, 8);
		define(&file, 3, 0, 0, "abc");
		define(&file, strlen(others[i].frames), 0, others[i].flags, others[i].frames);
		define(&file, 3, 0, 0, "abc");
		assert_string_equal(hit(&file), NO_PATH("its definitions disagree"));
		file_close(&file);
	}
}

static void test_a_definition_of_another_function(void **state)
{
	define(*state, 2, 0, 0, "xy");
	assert_string_equal(hit(*state), NO_PATH("its definition is of another function"));
}

static void test_damaged_entries(void **state)
{
	struct file *file = *state;

	assert_string_equal(define(file, 0, 0, 0, ""), DAMAGED);
	assert_string_equal(define(file, 0xffff, 0, 0, "abcdefgh"), DAMAGED);
	assert_string_equal(define(file, 8, 8, 0, ""), DAMAGED);
	assert_string_equal(define(file, 3, 1, 0, "bc"), DAMAGED);
	assert_string_equal(define(file, 2, 0, 0, "abc"), DAMAGED);
	assert_string_equal(define(file, 3, 0, 0, "a c"), DAMAGED);
	file->cut_bytes = 1;
	assert_string_equal(define(file, 3, 0, 0, "abc"), DAMAGED);
	assert_string_equal(hit(file), DAMAGED);
	file->cut_bytes = 0;
	assert_string_equal(hit(file), UNDEFINED);
}

static void test_each_file_has_its_own_ids(void **state)
{
	struct file other;

	file_open(&other, false, 8);
	define(*state, 2, 0, 0, "ab");
	assert_string_equal(hit(&other), UNDEFINED);
	define(&other, 2, 0, 0, "ac");
	assert_string_equal(hit(&other), "id=1200000034 a <= c");
	file_close(&other);
	assert_string_equal(hit(*state), "id=1200000034 a <= b");
}

static void test_unloading_gives_the_entries_back(void **state)
{
	struct file *file = *state;

	tep_unload_plugins(file->plugins, file->tep);
	file->plugins = NULL;
	assert_string_equal(hit(file), "stock");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, setup, teardown)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_byte_orders_and_word_sizes),
		TEST(test_no_path_until_every_part_is_there),
		TEST(test_an_address_with_no_name),
		TEST(test_definitions_that_disagree),
		TEST(test_a_definition_of_another_function),
		TEST(test_damaged_entries),
		TEST(test_each_file_has_its_own_ids),
		TEST(test_unloading_gives_the_entries_back),
	};

	unsetenv("HOME");
	setenv("TRACEEVENT_PLUGIN_DIR", PLUGIN_FOLDER, 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
