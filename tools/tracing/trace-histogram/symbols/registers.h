/* SPDX-License-Identifier: GPL-2.0 */
/* A thread's registers and the copy of its stack, as they are being unwound. */
#ifndef SYMBOLS_REGISTERS_H
#define SYMBOLS_REGISTERS_H

#include "base/util.h"

struct user_stack;

#define MAX_REGISTERS	33

enum unwind_step {
	STEP_CALLER,		/* the registers are now the caller's */
	STEP_OUTERMOST,
	STEP_STUCK,
};

/* Registers go by their DWARF numbers. */
struct abi {
	u8 word_size;
	u8 nr_registers;
	u8 pc;
	u8 sp;
	u8 fp;
	u64 code_mask;				/* the bits of a return address that are address */
	u8 perf_number[MAX_REGISTERS];		/* each one's bit in sample_regs_user */
};

struct registers {
	const struct abi *abi;
	u64 values[MAX_REGISTERS];
	const u8 *stack;
	u64 stack_start;
	u64 stack_size;
};

/* For sample_regs_user; 0 on an architecture that is not known here. */
u64 registers_mask(void);
/*
 * Can the registers in @mask be unwound? @arch is as uname() gives it, or NULL
 * for ours, and @abi is a PERF_SAMPLE_REGS_ABI_*.
 */
bool registers_are_known(const char *arch, u64 abi, u64 mask);
/* Fails for a kernel thread, which has none. A mask of 0 stands for registers_mask(). */
bool registers_load(struct registers *regs, const struct user_stack *stack);
/* For code without unwind tables. */
enum unwind_step registers_follow_fp(struct registers *regs);

/* Fails outside the copy. */
static inline bool registers_read(const struct registers *regs, u64 address, u64 *value)
{
	u64 at = address - regs->stack_start;
	u32 half;

	if (at >= regs->stack_size || regs->stack_size - at < regs->abi->word_size)
		return false;
	if (regs->abi->word_size == sizeof(*value)) {
		memcpy(value, regs->stack + at, sizeof(*value));
	} else {
		memcpy(&half, regs->stack + at, sizeof(half));
		*value = half;
	}
	return true;
}

#endif /* SYMBOLS_REGISTERS_H */
