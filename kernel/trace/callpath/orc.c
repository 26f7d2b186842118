// SPDX-License-Identifier: GPL-2.0
/*
 * The fast walk, for x86-64 with the ORC unwinder.
 *
 * A return address always unwinds the same way, so its node keeps the rule.
 * Most frames have a fixed size. For those a step is: add the size to the
 * stack pointer, check the bounds, and compare the return address there with
 * the child that was taken last time.
 *
 * Such steps leave the frame pointer alone. Where they saved it follows from
 * the path, so each node knows the slot of the newest copy, and only a frame
 * that needs the value fetches it.
 *
 * The result must be what callpath_unwind() gives. Whatever is unusual, a
 * failed bounds check included, is therefore left to it.
 */
#include <linux/sched/task_stack.h>

#include <asm/stacktrace.h>
#include <asm/orc_types.h>

#include "walk.h"

/*
 * struct callpath_rule:
 *
 * size		the frame's size if that is fixed, else NOT_FIXED
 * bp_slot	how far below this frame's sp its bp is saved; 0 if the walk has it already
 * step		for the other frames, how to find the caller's sp, with:
 * sp_offset	as in ORC
 * bp_words	how many words below the caller's sp its bp is; 0 if unchanged
 */
enum orc_step {
	STEP_STOCK,	/* leave it to the stock unwinder */
	STEP_BP,	/* from the frame pointer */
	STEP_SP,	/* from the stack pointer */
	STEP_REALIGN,	/* through the copy kept by a function that realigns its stack */
	STEP_SWITCH,	/* through the link that call_on_stack() left */
	STEP_REGS,	/* from a struct pt_regs */
	STEP_DETOUR,	/* from the one that an optimized kprobe saved */
	STEP_END,	/* there is no caller */
	STEP_LOST,	/* the caller cannot be found */
};

/* Larger than any stack, so that the bounds check also catches these frames. */
#define NOT_FIXED	U16_MAX
static_assert(THREAD_SIZE < NOT_FIXED && IRQ_STACK_SIZE < NOT_FIXED &&
	      EXCEPTION_STKSZ < NOT_FIXED);

#define SLOT		((long)sizeof(long))

/* How far below the caller's sp a step reads. */
static __always_inline long rule_reach(const struct callpath_rule *rule)
{
	return (rule->bp_words ?: 1) * SLOT;
}

static void learn_call(struct callpath_node *frame, const struct orc_entry *orc)
{
	struct callpath_rule *rule = &frame->rule;

	if (orc->sp_reg == ORC_REG_BP_INDIRECT) {
		if (orc->sp_offset < 0 && orc->bp_reg == ORC_REG_BP && !orc->bp_offset)
			rule->step = STEP_REALIGN;
		return;
	}

	if (orc->bp_reg == ORC_REG_PREV_SP) {
		if (orc->bp_offset >= 0 || orc->bp_offset < -U8_MAX * SLOT || orc->bp_offset % SLOT)
			return;
		rule->bp_words = -orc->bp_offset / SLOT;
	} else if (orc->bp_reg != ORC_REG_UNDEFINED) {
		return;
	}

	switch (orc->sp_reg) {
	case ORC_REG_BP:
		rule->step = STEP_BP;
		break;
	case ORC_REG_SP_INDIRECT:
		rule->step = STEP_SWITCH;
		break;
	case ORC_REG_SP:
		/* Its caller may be put under another node, whose bp_slot is wrong for it. */
		if (frame->flags & CALLPATH_TRAMPOLINE)
			rule->step = STEP_SP;
		else if (orc->sp_offset >= rule_reach(rule) &&
			 rule->bp_slot + orc->sp_offset < NOT_FIXED)
			rule->size = orc->sp_offset;
		break;
	}
}

/* Fill in the rule of a new frame, and the flags that come with it. */
void callpath_learn(struct callpath_node *frame)
{
	const struct callpath_node *parent = frame->parent;
	struct callpath_rule *rule = &frame->rule;
	const struct orc_entry *orc;

	*rule = (struct callpath_rule) { .size = NOT_FIXED, .step = STEP_STOCK };

	/* Only a fixed-size step leaves bp on the stack. A subject's rule is all zeros. */
	if (parent->rule.size != NOT_FIXED) {
		if (parent->rule.bp_words)
			rule->bp_slot = parent->rule.bp_words * SLOT;
		else if (parent->rule.bp_slot)
			rule->bp_slot = parent->rule.bp_slot + parent->rule.size;
	}

	if (callpath_is_kprobe_slot(frame->key)) {
		rule->step = frame->flags & CALLPATH_EXACT ? STEP_LOST : STEP_DETOUR;
		return;
	}

	/* Look up the call itself: if it never returns, unrelated code follows it. */
	orc = unwind_orc_entry(frame->flags & CALLPATH_EXACT ? frame->key : frame->key - 1);
	if (!orc)
		return;

	if (orc_entry_stops(orc)) {
		rule->step = orc_entry_ends(orc) ? STEP_END : STEP_LOST;
		return;
	}

	rule->sp_offset = orc->sp_offset;

	/* A breakpoint's address is one past the instruction, which has yet to run. */
	if (orc_entry_signal(orc) && !callpath_is_breakpoint_entry(frame->key))
		frame->flags |= CALLPATH_EXACT_CHILD;

	if (orc->type == ORC_TYPE_CALL) {
		learn_call(frame, orc);
		return;
	}

	frame->flags |= CALLPATH_INTERRUPT;
	if (orc->type == ORC_TYPE_REGS && orc->sp_reg == ORC_REG_SP && orc->sp_offset >= 0 &&
	    orc->bp_reg == ORC_REG_UNDEFINED)
		rule->step = STEP_REGS;
}

static __always_inline unsigned long peek(unsigned long addr)
{
	return READ_ONCE_NOCHECK(*(unsigned long *)addr);
}

/*
 * Return the end of the stack that holds @addr, or 0 if none does. A stack
 * that is in @visited does not count, which is what makes every walk finite.
 */
static noinline unsigned long enter_stack(unsigned long addr, unsigned long *visited)
{
	struct stack_info info;

	if (!get_stack_info_noinstr((unsigned long *)addr, current, &info) ||
	    *visited & BIT(info.type))
		return 0;

	*visited |= BIT(info.type);
	return (unsigned long)info.end;
}

static void begin_recovery(struct unwind_state *state)
{
	memset(state, 0, sizeof(*state));
	state->task = current;
}

/* @ip is a return hook at @sp: return the address that it stands for. */
unsigned long callpath_real_caller(struct callpath_table *table, const struct callpath_node *leaf,
				   unsigned long ip, unsigned long sp)
{
	struct unwind_state *state = &callpath_scratch(table)->unwind;

	begin_recovery(state);
	return unwind_recover_ret_addr(state, ip, (unsigned long *)sp);
}

/* State that a walk seldom needs. It is in memory, to leave registers for the main loop. */
struct orc_walk {
	unsigned long	visited;
	bool		recovering;
};

/* Step from @node to @ip, which is no plain child: it is new, transient or a return hook. */
static noinline struct callpath_node *
walk_unknown(struct callpath_table *table, struct callpath_node *node, unsigned long ip,
	     unsigned long sp, struct orc_walk *walk)
{
	if (callpath_is_return_hook(ip) &&
	    (node->type == CALLPATH_FRAME || node->type == CALLPATH_TRANSIENT)) {
		struct unwind_state *state = &callpath_scratch(table)->unwind;
		unsigned long *slot = (unsigned long *)sp - 1;

		if (!walk->recovering)
			begin_recovery(state);
		walk->recovering = true;

		if (node->flags & CALLPATH_INTERRUPT)
			ip = unwind_recover_rethook(state, ip, slot);
		else
			ip = unwind_recover_ret_addr(state, ip, slot);
	}

	return callpath_walk_frame(table, node, ip);
}

/* A frame that can end a path keeps the leaf as its hot child. */
static __always_inline struct callpath_node *
walk_end(struct callpath_table *table, struct callpath_node *node)
{
	struct callpath_node *leaf = READ_ONCE(node->hot);

	if (likely(leaf->type == CALLPATH_LEAF))
		return leaf;

	leaf = callpath_walk_end(table, node, false);
	if (!IS_ERR(leaf) && !(leaf->flags & CALLPATH_SPILLED))
		WRITE_ONCE(node->hot, leaf);
	return leaf;
}

/**
 * callpath_orc_walk - find the path of the current stack
 * @table: this CPU's table
 * @node: the subject
 * @ip: the first frame
 * @sp: its stack pointer
 * @bp: its frame pointer
 *
 * Throughout, @sp lies on the stack that ends at "end", and all that is read
 * lies between some earlier @sp on that stack and "end".
 *
 * Return: see walk.h.
 */
struct callpath_node *callpath_orc_walk(struct callpath_table *table, struct callpath_node *node,
					unsigned long ip, unsigned long sp, unsigned long bp)
{
	unsigned long end = (unsigned long)task_stack_page(current) + THREAD_SIZE;
	struct orc_walk walk = { .visited = BIT(STACK_TYPE_TASK) };
	struct callpath_node *child;
	struct pt_regs *regs;
	unsigned long top;
	long reach;

	if (unlikely(end - sp - 1 >= THREAD_SIZE)) {
		walk.visited = 0;
		end = enter_stack(sp, &walk.visited);
		if (!end)
			return ERR_PTR(-EAGAIN);
	}

next_frame:
	child = READ_ONCE(node->hot);
	if (unlikely(child->key != ip)) {
		child = callpath_table_find(table, node, CALLPATH_FRAME, ip);
		if (unlikely(!child))
			goto unknown;
		WRITE_ONCE(node->hot, child);
	}
	node = child;

unwind:
	sp += node->rule.size;
	if (likely(sp <= end)) {
		ip = peek(sp - SLOT);
		goto next_frame;
	}
	sp -= READ_ONCE(node->rule.size);

	if (node->rule.step == STEP_REGS)
		goto interrupt;

	if (node->rule.bp_slot)
		bp = peek(sp - node->rule.bp_slot);

	if (likely(node->rule.step == STEP_BP)) {
		top = bp + node->rule.sp_offset;
	} else if (node->rule.step == STEP_END) {
		return walk_end(table, node);
	} else if (node->rule.step == STEP_SP) {
		top = sp + node->rule.sp_offset;
	} else if (node->rule.step == STEP_SWITCH && sp + SLOT <= end) {
		top = peek(sp) + node->rule.sp_offset;
	} else if (node->rule.step == STEP_REALIGN && bp >= sp - node->rule.sp_offset &&
		   bp <= end - SLOT) {
		top = peek(bp + node->rule.sp_offset);
		bp = peek(bp);
	} else if (node->rule.step == STEP_DETOUR && sp + sizeof(*regs) <= end &&
		   callpath_detour_regs_ready((struct pt_regs *)sp)) {
		goto interrupt;
	} else if (node->rule.step == STEP_LOST) {
		return callpath_walk_end(table, node, true);
	} else {
		return ERR_PTR(-EAGAIN);
	}

	reach = rule_reach(&node->rule);
	if (unlikely(top - sp > end - sp || top - sp < reach)) {
		end = enter_stack(top - reach, &walk.visited);
		if (!end || top > end)
			return ERR_PTR(-EAGAIN);
	}

	sp = top;
	ip = peek(sp - SLOT);
	if (node->rule.bp_words)
		bp = peek(sp - reach);
	goto next_frame;

interrupt:
	regs = (struct pt_regs *)(sp + node->rule.sp_offset);
	if (unlikely((unsigned long)(regs + 1) > end))
		return ERR_PTR(-EAGAIN);

	if (peek((unsigned long)&regs->cs) & SEGMENT_RPL_MASK)
		return walk_end(table, node);

	top = peek((unsigned long)&regs->sp);
	if (top <= sp || top >= end) {
		end = enter_stack(top, &walk.visited);
		if (!end)
			return ERR_PTR(-EAGAIN);
	}

	sp = top;
	ip = peek((unsigned long)&regs->ip);
	bp = peek((unsigned long)&regs->bp);

	/*
	 * Skip ->hot: interrupted addresses rarely repeat, and walk_end() caches
	 * this node's leaf there.
	 */
	child = callpath_table_find(table, node, CALLPATH_FRAME, ip);
	if (child) {
		node = child;
		goto unwind;
	}

unknown:
	node = walk_unknown(table, node, ip, sp, &walk);
	if (callpath_walk_over(node))
		return node;
	goto unwind;
}
