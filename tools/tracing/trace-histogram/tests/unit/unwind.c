// SPDX-License-Identifier: GPL-2.0
/* Unwinding this program's own stack, from a copy like the one that perf makes. */
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <ucontext.h>
#include <unistd.h>

#include "base/intern.h"
#include "host/clock.h"
#include "symbols/process.h"
#include "symbols/symbols.h"
#include "tests/unit/unit.h"

#define NOINLINE	ATTRIBUTE(noinline, noclone)

/* The sample has the frames @inner, then the test itself and its callers. */
#define assert_called_from_here(inner) \
	assert_string_equal(own_frames(), intern_printf("%s;%s;main;_start;", inner, __func__))

static struct symbols *symbols;
static struct user_stack sample;
static u64 regs[MAX_REGISTERS];
static char copy[65536];
static const char *stack_end;

#ifdef __x86_64__
static ATTRIBUTE(no_sanitize_address) NOINLINE void take_sample(void)
{
	static const int order[] = {
		REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_RIP,
		REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
	};
	const volatile char *sp;
	ucontext_t context;

	getcontext(&context);
	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		regs[i] = context.uc_mcontext.gregs[order[i]];
	sp = (const char *)context.uc_mcontext.gregs[REG_RSP];
	sample = (struct user_stack){
		.pid = getpid(),
		.time = clock_ns(CLOCK_MONOTONIC),
		.regs = regs,
		.abi = PERF_SAMPLE_REGS_ABI_64,
		.stack = copy,
		.stack_size = min((size_t)(stack_end - sp), sizeof(copy)),
	};
	for (size_t i = 0; i < sample.stack_size; i++)
		copy[i] = sp[i];
}
#else
static void take_sample(void)
{
	skip();
}
#endif

/* Our own frames in the sample, as "a;b (inlined);c", and "..." if it is cut. */
static const char *own_frames(void)
{
	struct frame_list list = symbols_unwind(symbols, &sample);
	static char text[4096];
	int len = 0;

	for (u32 i = 0; i < list.nr; i++) {
		const struct frame *frame = list.frames[i];

		if (frame->name && frame->module && !strstr(frame->module, ".so"))
			len += sprintf(text + len, "%s%s;", frame->name,
				       frame->flags & FRAME_INLINED ? " (inlined)" : "");
	}
	sprintf(text + len, "%s", list.cut ? "..." : "");
	return text;
}

static inline ATTRIBUTE(always_inline) void folded_in(void)
{
	take_sample();
}

/* The array makes the frame's size known only through a register. */
static NOINLINE void middle(int size)
{
	char room[size];

	asm volatile("" : : "r" (room) : "memory");
	folded_in();
}

static void finds_every_caller(void **state)
{
	middle(getpid() % 64 + 100);
	assert_called_from_here("take_sample;folded_in (inlined);middle");
}

static int compare(const void *a, const void *b)
{
	take_sample();
	return 0;
}

static void crosses_the_c_library(void **state)
{
	int items[2] = {};

	qsort(items, 2, sizeof(*items), compare);
	assert_called_from_here("take_sample;compare");
}

static void handler(int signal)
{
	take_sample();
}

static void crosses_a_signal(void **state)
{
	signal(SIGUSR2, handler);
	raise(SIGUSR2);
	assert_called_from_here("take_sample;handler");
}

static void short_copy_is_cut(void **state)
{
	middle(20000);
	sample.stack_size = 8192;
	assert_string_equal(own_frames(), "take_sample;folded_in (inlined);middle;...");
}

static void garbage_is_cut(void **state)
{
	take_sample();
	memset(copy, 0x5a, sizeof(copy));
	assert_string_equal(own_frames(), "take_sample;...");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_every_caller),
		cmocka_unit_test(crosses_the_c_library),
		cmocka_unit_test(crosses_a_signal),
		cmocka_unit_test(short_copy_is_cut),
		cmocka_unit_test(garbage_is_cut),
	};
	int failed;

	stack_end = (const char *)argv;
	symbols = symbols_new(&(struct symbols_opts){});
	processes_scan(symbols_processes(symbols), getpid(), false);
	failed = cmocka_run_group_tests(tests, NULL, NULL);
	symbols_free(symbols);
	return failed;
}
