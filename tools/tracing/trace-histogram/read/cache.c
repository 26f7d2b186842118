// SPDX-License-Identifier: GPL-2.0
#include "read/cache.h"

#define CACHE_SIZE	(20UL << 20)

void *cache_add(struct cache *cache, struct span text, size_t size)
{
	struct cache_entry *entry;

	if (cache_size(cache) > (cache->limit ?: CACHE_SIZE))
		cache_release(cache);
	entry = arena_alloc(&cache->arena, sizeof(*entry) + ((span_len(text) + 7) & ~7UL) + size);
	entry->len = span_len(text);
	memcpy(entry->text, text.ptr, entry->len);
	hash_add(&cache->table, hash_bytes(text.ptr, entry->len), entry);
	return cache_value(entry);
}

void cache_release(struct cache *cache)
{
	hash_release(&cache->table);
	arena_release(&cache->arena);
}
