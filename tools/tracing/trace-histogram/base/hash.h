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

#define HASH_KEY_A	0x9e3779b97f4a7c15ULL
#define HASH_KEY_B	0xd6e8feb86659fd93ULL

/* Multiply two words, and XOR the two halves of the product. */
static inline u64 hash_fold(u64 a, u64 b)
{
#ifdef __SIZEOF_INT128__
	__uint128_t product = (__uint128_t)a * b;

	return (u64)(product >> 64) ^ (u64)product;
#else
	a = (a ^ a >> 32) * HASH_KEY_B + b;
	a = (a ^ a >> 32) * HASH_KEY_A;
	return a ^ a >> 32;
#endif
}

/* Mix two words into one. */
static inline u64 hash_mix(u64 a, u64 b)
{
	return hash_fold(a ^ HASH_KEY_A, b ^ HASH_KEY_B);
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

/* Mix 16 bytes into @hash. */
static inline u64 hash_step(u64 hash, const u8 *p)
{
	return hash_fold(hash ^ load_u64(p), load_u64(p + 8) ^ HASH_KEY_B);
}

static inline u64 hash_bytes(const void *data, size_t len)
{
	const u8 *p = data, *end = p + len;
	u64 a = len ^ HASH_KEY_A, b = ~HASH_KEY_A;

	if (len < 8) {
		for (b = 0; p < end; p++)
			b = b << 8 | *p;
		return hash_mix(hash_mix(len, b), 0);
	}
	if (len < 16)
		return hash_mix(hash_mix(load_u64(p), load_u64(end - 8)), len);
	/* Keep two independent hashes, so that the CPU can multiply for both at once. */
	for (; len > 32; len -= 32, p += 32) {
		a = hash_step(a, p);
		b = hash_step(b, p + 16);
	}
	if (len > 16)
		a = hash_step(a, p);
	return hash_mix(a, hash_step(b, end - 16));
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
