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

#define CACHE_LINE_SIZE	64
/* GCC drops a call to a function that does nothing but prefetch, unless it is inlined first. */
#define PREFETCHES	ATTRIBUTE(always_inline)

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

/* @hash is hash_bytes() of @text. */
static inline void *cache_find_hashed(const struct cache *cache, struct span text, u64 hash)
{
	struct cache_entry *entry = hash_find(&cache->table, hash, cache_matches, &text);

	return entry ? cache_value(entry) : NULL;
}

static inline void *cache_find(const struct cache *cache, struct span text)
{
	return cache_find_hashed(cache, text, hash_bytes(text.ptr, span_len(text)));
}

/* Call this, later cache_prefetch_entry(), and later still cache_find_hashed(). */
PREFETCHES
static inline void cache_prefetch_slot(const struct cache *cache, u64 hash)
{
	if (cache->table.size)
		__builtin_prefetch(&cache->table.slots[hash & (cache->table.size - 1)]);
}

static inline bool cache_any(const void *item, const void *key)
{
	return true;
}

PREFETCHES
static inline void cache_prefetch_entry(const struct cache *cache, u64 hash, size_t len)
{
	const char *entry = hash_find(&cache->table, hash, cache_any, NULL);

	for (size_t at = 0; entry && at < len + 2 * CACHE_LINE_SIZE; at += CACHE_LINE_SIZE)
		__builtin_prefetch(entry + at);
}

static inline size_t cache_size(const struct cache *cache)
{
	return cache->arena.size + cache->table.size * sizeof(struct hash_slot);
}

/* Returns @size zeroed bytes for the value of @text, which must not be in the cache. */
void *cache_add(struct cache *cache, struct span text, size_t size);
void cache_release(struct cache *cache);

#endif /* READ_CACHE_H */
