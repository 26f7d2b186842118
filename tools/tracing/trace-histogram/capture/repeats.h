/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One call, one hit. A call may pass two traced entry points: a large kmalloc()
 * does, and so does a function that the compiler split into foo and foo.part.0.
 *
 * If the first calls the second, the stack shows it. If it jumps there, both hits
 * have the same return address. So we remember where foo is called from, and a hit
 * of foo.part.0 that returns to such a place has come through foo.
 */
#ifndef CAPTURE_REPEATS_H
#define CAPTURE_REPEATS_H

#include "capture/source.h"

/* A zeroed one is ready for use. */
struct repeats {
	struct hash_table sites;
	struct arena arena;
	struct model *parts;	/* hits of .part functions, until repeats_flush() */
};

/* Once the sources are known: mark the functions and sources that this concerns. */
void repeats_prepare(struct session *session);
/*
 * Is this hit of @function a call that was counted already? It must be asked for
 * the hits of foo before those of foo.part.0 that they lead to.
 */
bool repeats_check(struct repeats *repeats, const struct function *function,
		   const struct frame *caller);
/*
 * For hits that the kernel counted, which come in no order. Returns true if the caller
 * is not to add @hit: it is a repeat, or is held back until all the others are known.
 */
bool repeats_take(struct repeats *repeats, const struct hit *hit);
/* At the end of a drain: add what was held back, and is no repeat, to @model. */
void repeats_flush(struct repeats *repeats, struct model *model);
void repeats_release(struct repeats *repeats);

#endif /* CAPTURE_REPEATS_H */
