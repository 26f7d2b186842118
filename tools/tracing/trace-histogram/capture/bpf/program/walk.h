/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fast walk: through the stack and the trie together, one frame for one node.
 *
 * A return address always unwinds the same way, so its node keeps the rule. Most
 * frames have a fixed size. For those a step is to add the size, read the return
 * address there, and look it up under the last node.
 */
#ifndef CAPTURE_BPF_PROGRAM_WALK_H
#define CAPTURE_BPF_PROGRAM_WALK_H

#include "capture/bpf/program/trie.h"

/* In place of a leaf: the stock unwinder has to do it. */
#define WALK_UNSURE	(-2L)
/* Or: the walk is to go on from scratch.cursor. */
#define WALK_PAUSED	(-3L)

#define STEPS_AT_ONCE	16

#define REG(regs, name)	((regs) + __builtin_offsetof(struct x86_regs, name))

/* The leaf in the low half, and its entry of table.path_of in the high half. */
static __always_inline long leaf_and_path(struct table *table, __u64 leaf)
{
	return leaf | (__u64)*path_slot(table, leaf) << 32;
}

/*
 * From the node @ref, step to the frame at @ip, whose sp is just above @at. Its frame pointer
 * is @bp, unless its node knows of a saved copy. Returns as leaf_and_path().
 */
static __always_inline long take_steps(__u32 root, __u64 ref, __u64 at, __u64 bp, __u64 ip,
				       bool direct)
{
	struct table *table = table_of(root);
	struct scratch *scratch;

	if (unlikely(!table))
		return TABLE_FULL;
#pragma nounroll
	for (int steps = 0; steps < STEPS_AT_ONCE; steps++) {
		__u64 key = ip ^ ref << 32, sp;
		struct node *node;
		enum step step;

		ref = home_of(key);
		node = node_at(table, ref);
		if (unlikely(node->key != key)) {
			ref = th_frame_find(root, key);
			if ((long)ref < 0)
				return TABLE_FULL;
			node = node_at(table, ref);
		}
		if (likely(node->rule.size)) {
			at += node->rule.size;
			ip = peek(at, direct);
			continue;
		}

		step = node->rule.step;
		if (step == STEP_END)
			return leaf_and_path(table, ref);
		sp = at + WORD;
		if (step == STEP_REGS || step == STEP_SIGNAL) {
			sp += node->rule.sp_offset;
			if (peek(REG(sp, cs), direct) & 3)
				return leaf_and_path(table, ref);
			at = peek(REG(sp, sp), direct) - WORD;
			bp = peek(REG(sp, bp), direct);
			ip = peek(REG(sp, ip), direct);
		} else {
			if (node->rule.bp_slot)
				bp = peek(sp - node->rule.bp_slot, direct);
			if (likely(step == STEP_BP)) {
				sp = bp + node->rule.sp_offset;
			} else if (step == STEP_REALIGN) {
				sp = peek(bp + node->rule.sp_offset, direct);
				bp = peek(bp, direct);
			} else if (step == STEP_SWITCH) {
				sp = peek(sp, direct) + node->rule.sp_offset;
			} else {
				return WALK_UNSURE;
			}
			at = sp - WORD;
			ip = peek(at, direct);
		}
		if (unlikely(ip < KERNEL_TEXT))
			return WALK_UNSURE;
	}
	scratch = scratch_of(root);
	if (scratch)
		scratch->cursor = (struct cursor){ ref, at, bp, ip };
	return WALK_PAUSED;
}

__noinline long th_walk(__u32 root, __u64 ref, __u64 at, __u64 bp, __u64 ip)
{
	if (settings.direct_loads)
		return take_steps(root, ref, at, bp, ip, true);
	return take_steps(root, ref, at, bp, ip, false);
}

/* Finish a walk that has paused. One that is deeper than the stock unwinder goes is left to it. */
__noinline long th_walk_on(__u32 root)
{
	const struct scratch *scratch = scratch_of(root);

#pragma nounroll
	for (int depth = STEPS_AT_ONCE; scratch && depth < MAX_FRAMES; depth += STEPS_AT_ONCE) {
		const struct cursor *cursor = &scratch->cursor;
		long leaf = th_walk(root, cursor->ref, cursor->at, cursor->bp, cursor->ip);

		if (leaf != WALK_PAUSED)
			return leaf;
	}
	return WALK_UNSURE;
}

#endif /* CAPTURE_BPF_PROGRAM_WALK_H */
