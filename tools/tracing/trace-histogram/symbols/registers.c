// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>

#include "symbols/registers.h"
#include "symbols/symbols.h"

#if defined(__x86_64__)
#define OUR_ARCH	"x86_64"
#define OUR_MASK	0xff01ffULL
#elif defined(__aarch64__)
#define OUR_ARCH	"aarch64"
#define OUR_MASK	((1ULL << 33) - 1)
#else
#define OUR_ARCH	""
#define OUR_MASK	0
#endif

/* perf counts ax, bx, cx, dx, si, di, bp, sp, ip, the flags, six segments, then r8 to r15. */
static const struct abi x86_32 = {
	.word_size = 4, .nr_registers = 9, .pc = 8, .sp = 4, .fp = 5, .code_mask = ~0U,
	.perf_number = { 0, 2, 3, 1, 7, 6, 4, 5, 8 },
};

static const struct abi x86_64 = {
	.word_size = 8, .nr_registers = 17, .pc = 16, .sp = 7, .fp = 6, .code_mask = ~0ULL,
	.perf_number = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 },
};

/* x0 to x30, sp and pc. The top of a return address may be a signature. */
static const struct abi arm64 = {
	.word_size = 8, .nr_registers = 33, .pc = 32, .sp = 31, .fp = 29,
	.code_mask = (1ULL << 48) - 1,
	.perf_number = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
			 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32 },
};

u64 registers_mask(void)
{
	return OUR_MASK;
}

static const struct abi *abi_of(const char *arch, u64 abi)
{
	arch = arch ?: OUR_ARCH;
	if (abi == PERF_SAMPLE_REGS_ABI_64)
		return !strcmp(arch, "x86_64") ? &x86_64 : !strcmp(arch, "aarch64") ? &arm64 : NULL;
	if (abi == PERF_SAMPLE_REGS_ABI_32 && (!strcmp(arch, "x86_64") || !strcmp(arch, "i686")))
		return &x86_32;
	return NULL;
}

bool registers_are_known(const char *arch, u64 abi, u64 mask)
{
	const struct abi *known = abi_of(arch, abi);

	return known && (mask >> known->perf_number[known->pc] & 1) &&
	       (mask >> known->perf_number[known->sp] & 1);
}

bool registers_load(struct registers *regs, const struct user_stack *stack)
{
	const u64 *next = stack->regs;
	u64 values[64] = {};

	regs->abi = abi_of(stack->arch, stack->abi);
	if (!regs->abi)
		return false;
	for (u64 mask = stack->regs_mask ?: OUR_MASK; mask; mask &= mask - 1)
		values[__builtin_ctzll(mask)] = *next++;
	for (u32 i = 0; i < regs->abi->nr_registers; i++)
		regs->values[i] = values[regs->abi->perf_number[i]];
	regs->stack = stack->stack;
	regs->stack_start = regs->values[regs->abi->sp];
	regs->stack_size = stack->stack_size;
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
