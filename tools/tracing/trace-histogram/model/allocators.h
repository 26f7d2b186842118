/* SPDX-License-Identifier: GPL-2.0 */
/*
 * In the source, kmalloc() and its like are one function each. In a kernel they are
 * inlined, and what remains are several entry points, whose names change over time.
 */
#ifndef MODEL_ALLOCATORS_H
#define MODEL_ALLOCATORS_H

#include "model/model.h"

struct allocator {
	const char *name;
	const char *const *entries;	/* by their names in the source; ends with NULL */
	const char *const *wrappers;	/* likewise: those that only pass a call on to an entry */
	bool zeroing;			/* only calls with __GFP_ZERO are its own */
};

/* Where two have an entry point in common, the later one takes it. */
enum allocator_id {
	ALLOCATOR_KMALLOC,
	ALLOCATOR_KZALLOC,
	ALLOCATOR_KVMALLOC,
	ALLOCATOR_CACHE,
	ALLOCATOR_PAGES,
	NR_ALLOCATORS,
};

extern const struct allocator allocators[NR_ALLOCATORS];

/* NULL if there is none of that name. */
const struct allocator *allocator_named(const char *name);
bool allocator_has_entry(const struct allocator *allocator, struct span symbol);
/* Is it an entry point of kmalloc() that the others call for a large size? */
bool symbol_is_large_kmalloc(struct span symbol);

/* A copy of @path in @arena, with the allocator in place of its entry point and wrappers. */
const struct path *allocator_rename(const struct allocator *allocator, const struct path *path,
				    struct arena *arena);

#endif /* MODEL_ALLOCATORS_H */
