/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a piece of text was parsed to. Traces repeat themselves, so most lines
 * need one hash and one comparison. The cache forgets everything when it is
 * full, which keeps memory from following the input. Zeroed, it is empty.
 */
#ifndef READ_CACHE_H
#define READ_CACHE_H

#include "base/arena.h"
#include "base/hash.h"
#include "base/span.h"

struct cache {
	struct hash_table table;
	struct arena arena;
	size_t limit;		/* in bytes; 0 for the default */
};

struct cache_entry {
	size_t len;
	char text[];		/* the value follows, aligned */
};

static inline void *cache_value(struct cache_entry *entry)
{
	return entry->text + ((entry->len + 7) & ~7UL);
}

static inline bool cache_matches(const void *item, const void *key)
{
	const struct cache_entry *entry = item;
	const struct span *text = key;

	return entry->len == span_len(*text) && !memcmp(entry->text, text->ptr, entry->len);
}

static inline void *cache_find(const struct cache *cache, struct span text)
{
	struct cache_entry *entry = hash_find(&cache->table, hash_bytes(text.ptr, span_len(text)),
					      cache_matches, &text);

	return entry ? cache_value(entry) : NULL;
}

/* Returns @size zeroed bytes for the value of @text, which must not be in the cache. */
void *cache_add(struct cache *cache, struct span text, size_t size);
void cache_release(struct cache *cache);

#endif /* READ_CACHE_H */
