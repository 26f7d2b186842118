// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>

#include "symbols/registers.h"

#if defined(__x86_64__)
/* A sample has ax, bx, cx, dx, si, di, bp, sp, ip, then r8 to r15. */
#define SAMPLE_MASK	0xff01ffULL

static const struct abi abis[] = {
	[PERF_SAMPLE_REGS_ABI_32] = {
		.word_size = 4, .nr_registers = 9, .pc = 8, .sp = 4, .fp = 5, .code_mask = ~0U,
		.sample_index = { 0, 2, 3, 1, 7, 6, 4, 5, 8 },
	},
	[PERF_SAMPLE_REGS_ABI_64] = {
		.word_size = 8, .nr_registers = 17, .pc = 16, .sp = 7, .fp = 6, .code_mask = ~0ULL,
		.sample_index = { 0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 8 },
	},
};
#elif defined(__aarch64__)
/* A sample has x0 to x30, sp and pc. The top of a return address may be a signature. */
#define SAMPLE_MASK	((1ULL << 33) - 1)

static const struct abi abis[] = {
	[PERF_SAMPLE_REGS_ABI_64] = {
		.word_size = 8, .nr_registers = 33, .pc = 32, .sp = 31, .fp = 29,
		.code_mask = (1ULL << 48) - 1,
		.sample_index = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
				  19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32 },
	},
};
#else
#define SAMPLE_MASK	0

static const struct abi abis[1];
#endif

u64 registers_mask(void)
{
	return SAMPLE_MASK;
}

bool registers_load(struct registers *regs, u64 abi, const u64 *sample, const void *stack,
		    size_t size)
{
	if (abi >= ARRAY_SIZE(abis) || !abis[abi].word_size)
		return false;
	regs->abi = &abis[abi];
	for (u32 i = 0; i < regs->abi->nr_registers; i++)
		regs->values[i] = sample[regs->abi->sample_index[i]];
	regs->stack = stack;
	regs->stack_start = regs->values[regs->abi->sp];
	regs->stack_size = size;
	return true;
}

enum unwind_step registers_follow_fp(struct registers *regs)
{
	const struct abi *abi = regs->abi;
	u64 fp = regs->values[abi->fp];

	if (!fp)
		return STEP_OUTERMOST;
	if (fp < regs->values[abi->sp] || !registers_read(regs, fp, &regs->values[abi->fp]) ||
	    !registers_read(regs, fp + abi->word_size, &regs->values[abi->pc]))
		return STEP_STUCK;
	regs->values[abi->pc] &= abi->code_mask;
	regs->values[abi->sp] = fp + 2 * abi->word_size;
	return regs->values[abi->pc] ? STEP_CALLER : STEP_OUTERMOST;
}
