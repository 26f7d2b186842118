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

#include "base/arena.h"
#include "base/hash.h"

struct frame;
struct function;
struct session;

/* Zeroed, it knows no call. */
struct repeats {
	struct hash_table sites;
	struct arena arena;
};

/* Once the sources are known: mark the functions and sources that this concerns. */
void repeats_prepare(struct session *session);
/*
 * Is this hit of @function a call that was counted already? It must be asked for
 * the hits of foo before those of foo.part.0 that they lead to.
 */
bool repeats_check(struct repeats *repeats, const struct function *function,
		   const struct frame *caller);
void repeats_release(struct repeats *repeats);

#endif /* CAPTURE_REPEATS_H */
