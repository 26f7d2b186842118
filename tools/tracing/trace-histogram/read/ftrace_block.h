/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A block is all the "=>" lines of one stack. The reader looks a block up as a
 * whole, and so parses each distinct stack once. That lookup tends to miss the
 * CPU's caches, so we find the next two blocks early and prefetch their entries.
 * A zeroed struct blocks is empty.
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
	u16 met[1 << 15];	/* a part of the hash of recent blocks */
	size_t column;		/* where "=>" is in a line */
	u64 bytes;		/* input.bytes when @ahead was found; a read makes it stale */
};

/* The block at the start of the window. Returns false unless one starts and ends there. */
bool blocks_next(struct blocks *blocks, const struct input *in, struct block *block);

/* Has @block probably come before? One that comes only once is not worth caching. */
static inline bool blocks_met_before(struct blocks *blocks, const struct block *block)
{
	u16 *met = &blocks->met[block->hash % ARRAY_SIZE(blocks->met)], last = *met;

	*met = block->hash >> 48;
	return last == *met;
}

#endif /* READ_FTRACE_BLOCK_H */
