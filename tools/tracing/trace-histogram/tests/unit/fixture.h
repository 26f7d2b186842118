/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of symbols/ share: a scratch folder, and made-up processes. */
#ifndef TESTS_UNIT_FIXTURE_H
#define TESTS_UNIT_FIXTURE_H

#include <stdio.h>
#include <unistd.h>

#include "base/intern.h"
#include "host/clock.h"
#include "symbols/process.h"
#include "symbols/symbols.h"
#include "tests/unit/unit.h"

/* Above any real pid, so that /proc knows nothing of it. */
#define PID	5000000

static struct symbols *symbols;
static struct processes *all;
static char folder[32];

static inline void start_over(struct symbols_opts opts)
{
	symbols_free(symbols);
	symbols = symbols_new(&opts);
	all = symbols_processes(symbols);
}

static inline void shell(const char *command)
{
	assert_int_equal(system(command), 0);
}

static inline int enter_folder(void **state)
{
	strcpy(folder, "/tmp/symbols-XXXXXX");
	start_over((struct symbols_opts){});
	return !mkdtemp(folder) || chdir(folder);
}

static inline int leave_folder(void **state)
{
	symbols_free(symbols);
	symbols = NULL;
	return chdir("/") || system(intern_printf("rm -r %s", folder));
}

#define folder_test(test)	cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

/* The mapping of @name, which is a file in the folder or else "//anon". */
static inline struct map_event mapping(int pid, u64 time, const char *name, u64 start, u64 size)
{
	struct stat st = {};

	if (!stat(name, &st))
		name = intern_printf("%s/%s", folder, name);
	return (struct map_event){
		.pid = pid, .tid = pid, .time = time, .executable = true,
		.file = { name, start, start + size, st.st_dev, st.st_ino },
	};
}

static inline void map(int pid, u64 time, const char *name, u64 start, u64 size)
{
	struct map_event event = mapping(pid, time, name, start, size);

	processes_map(all, &event);
}

static inline const char *label_at(int pid, u64 time, u64 address)
{
	return symbols_function(symbols, pid, time, address)->label;
}

#endif /* TESTS_UNIT_FIXTURE_H */
