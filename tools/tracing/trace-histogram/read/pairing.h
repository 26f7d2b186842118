/* SPDX-License-Identifier: GPL-2.0 */
/*
 * In ftrace's ring buffer an event and its stacks are separate entries. Other
 * CPUs' entries come between them, and so do those of interrupts. This puts
 * them together again.
 */
#ifndef READ_PAIRING_H
#define READ_PAIRING_H

#include "read/reader.h"

enum irq_level {
	LEVEL_UNKNOWN,
	LEVEL_TASK,
	LEVEL_SOFTIRQ,
	LEVEL_HARDIRQ,
	LEVEL_NMI,
};

/* Where an entry was written. */
struct context {
	struct task task;
	int tid;
	enum irq_level level;
};

/* What was traced. Interned by pairing_subject(). */
struct traced {
	const char *event;
	const struct frame *function;	/* for function entries and kprobes */
	bool is_probe;
	u64 seen;			/* its entries */
	u64 paired;			/* those that got a stack */
};

struct stack {
	const struct frame **frames;
	u32 depth;
	bool cut;
	/* A shortcut: the path that this stack was last counted on, and its subject. */
	const struct traced *last_traced;
	struct path *last_path;
};

struct pairing;

struct pairing *pairing_new(struct loader *ldr);
/* Also adds the stacks that had no entry, and the losses, to the model. */
void pairing_free(struct pairing *p);

struct traced *pairing_subject(struct pairing *p, const char *event, const struct frame *function,
			       bool is_probe);
/* @traced is NULL for an entry that names nothing. @parent is the caller, if known. */
void pairing_event(struct pairing *p, const struct context *ctx, struct traced *traced,
		   const struct frame *parent, u64 weight);
void pairing_kernel_stack(struct pairing *p, const struct context *ctx, struct stack *stack);
void pairing_user_stack(struct pairing *p, const struct context *ctx, const struct stack *stack);

#define LOST_UNKNOWN	(~0ULL)

/* @count entries were lost on @cpu, so those before the gap have no stack coming. */
void pairing_lost(struct pairing *p, int cpu, u64 count);

/* For a report in mid-input: add the stacks with no entry, and the unfinished @stack if any. */
void pairing_preview(struct pairing *p, struct model *model, const struct context *ctx,
		     const struct stack *stack);

#endif /* READ_PAIRING_H */
