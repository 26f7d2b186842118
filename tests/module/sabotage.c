// SPDX-License-Identifier: GPL-2.0
/*
 * Stacks and unwind rules that are wrong on purpose.
 */
#include <linux/sched/task_stack.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include <asm/orc_types.h>

#include "knownpaths.h"

/* Call kp_target() while our caller's frame pointer, or its address, is @junk. */
static noinline void kp_scribble(unsigned long junk, bool address)
{
	unsigned long *slot = (unsigned long *)__builtin_frame_address(0) + address;
	unsigned long saved = READ_ONCE(*slot);
	unsigned long flags;

	local_irq_save(flags);
	WRITE_ONCE(*slot, junk);
	kp_target();
	WRITE_ONCE(*slot, saved);
	local_irq_restore(flags);
}

static unsigned long pick_junk(unsigned int turn, unsigned long frame)
{
	unsigned long stack = (unsigned long)task_stack_page(current);
	unsigned long near = get_random_u32() % 64 - 32UL;

	switch (turn % 7) {
	case 0:
		return near;
	case 1:
		return stack + near;
	case 2:
		return stack + THREAD_SIZE + near;
	case 3:
		return frame + near * sizeof(long);
	case 4:
		return (unsigned long)schedule + get_random_u32() % SZ_64K;
	case 5:
		return (unsigned long)&kp_calls;
	default:
		return get_random_u64();
	}
}

/* This frame unwinds by the frame pointer that kp_scribble() spoils. */
int kp_corrupt(unsigned int calls, unsigned int unused)
{
	unsigned long frame = (unsigned long)__builtin_frame_address(0);

	while (calls--)
		kp_scribble(pick_junk(calls, frame), calls % 2);
	return 0;
}

/*
 * With @wrong_rule, make the calls while this module's ORC table says that all
 * its fixed frames are a word larger. The tracer caches that, and the stock
 * unwinder is right again afterwards.
 */
int kp_misled(unsigned int calls, unsigned int wrong_rule)
{
	struct mod_arch_specific *arch = &THIS_MODULE->arch;
	struct orc_entry *right = arch->orc_unwind;
	struct orc_entry *copy;
	int i;

	copy = kmemdup(right, arch->num_orcs * sizeof(*right), GFP_KERNEL);
	if (!copy)
		return -ENOMEM;

	for (i = 0; wrong_rule && i < arch->num_orcs; i++) {
		if (copy[i].sp_reg == ORC_REG_SP && copy[i].sp_offset > sizeof(long))
			copy[i].sp_offset += sizeof(long);
	}

	WRITE_ONCE(arch->orc_unwind, copy);
	kp_outer(calls);
	WRITE_ONCE(arch->orc_unwind, right);

	synchronize_rcu();
	kfree(copy);
	return 0;
}
