/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All the "=>" lines of a stack, as one key of a cache. Thousands of stacks do
 * not fit the processor's nearest caches, so the next ones are found early and
 * what they will need is fetched meanwhile. Zeroed, it is empty.
 */
#ifndef READ_FTRACE_BLOCK_H
#define READ_FTRACE_BLOCK_H

#include "read/cache.h"
#include "read/input.h"

struct block {
	struct span text;
	u64 hash;
};

struct blocks {
	struct cache cache;
	struct block ahead[2];
	size_t column;		/* of the arrow */
	u64 bytes;		/* the input's, when @ahead was found */
};

/* The block at the start of the window. Returns false unless one starts and ends there. */
bool blocks_next(struct blocks *blocks, const struct input *in, struct block *block);

#endif /* READ_FTRACE_BLOCK_H */
