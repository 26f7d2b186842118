/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hashing, and an open-addressed set of pointers that only grows.
 * A zeroed table is empty. The caller owns the items.
 */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include "base/util.h"

struct hash_slot {
	u64 hash;
	void *item;
};

struct hash_table {
	struct hash_slot *slots;
	size_t size;		/* a power of two, or 0 */
	size_t nr;
};

/* Mix two words into one: multiply them, and XOR the two halves of the product. */
static inline u64 hash_mix(u64 a, u64 b)
{
	a ^= 0x9e3779b97f4a7c15ULL;
	b ^= 0xd6e8feb86659fd93ULL;
#ifdef __SIZEOF_INT128__
	return (u64)((__uint128_t)a * b >> 64) ^ a * b;
#else
	a = (a ^ a >> 32) * 0xd6e8feb86659fd93ULL + b;
	a = (a ^ a >> 32) * 0x9e3779b97f4a7c15ULL;
	return a ^ a >> 32;
#endif
}

static inline u64 hash_pointer(u64 hash, const void *ptr)
{
	return hash_mix(hash, (unsigned long)ptr);
}

static inline u64 load_u64(const void *ptr)
{
	u64 word;

	memcpy(&word, ptr, sizeof(word));
	return word;
}

static inline u64 hash_bytes(const void *data, size_t len)
{
	const u8 *p = data, *end = p + len;
	u64 a = len, b = 0;

	if (len < 8) {
		while (p < end)
			b = b << 8 | *p++;
		return hash_mix(hash_mix(a, b), 0);
	}
	if (len < 16)
		return hash_mix(hash_mix(load_u64(p), load_u64(end - 8)), len);
	/* Keep two independent hashes, so that the CPU can multiply for both at once. */
	for (; end - p > 32; p += 32) {
		a = hash_mix(a ^ load_u64(p), load_u64(p + 8));
		b = hash_mix(b ^ load_u64(p + 16), load_u64(p + 24));
	}
	if (end - p > 16)
		a = hash_mix(a ^ load_u64(p), load_u64(p + 8));
	return hash_mix(a, hash_mix(b ^ load_u64(end - 16), load_u64(end - 8)));
}

/* The item with @hash for which @match(item, @key) holds, or NULL. */
static inline void *hash_find(const struct hash_table *table, u64 hash,
			      bool (*match)(const void *item, const void *key), const void *key)
{
	if (unlikely(!table->size))
		return NULL;
	for (size_t i = hash; ; i++) {
		const struct hash_slot *slot = &table->slots[i & (table->size - 1)];

		if (!slot->item || (slot->hash == hash && match(slot->item, key)))
			return slot->item;
	}
}

/* @item must not be in the table yet. */
void hash_add(struct hash_table *table, u64 hash, void *item);
/* Make room for @nr items at once, which is quicker than growing to that size. */
void hash_reserve(struct hash_table *table, size_t nr);
void hash_release(struct hash_table *table);

#endif /* BASE_HASH_H */
