/* SPDX-License-Identifier: GPL-2.0 */
/* Many small allocations that are freed together. A zeroed arena is empty. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/util.h"

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t left;
	size_t size;		/* bytes handed out */
};

/* The memory is zeroed, and aligned for any integer or pointer. */
void *arena_alloc(struct arena *arena, size_t size);
void arena_release(struct arena *arena);

#endif /* BASE_ARENA_H */
