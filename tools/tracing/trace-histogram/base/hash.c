// SPDX-License-Identifier: GPL-2.0
#include "base/hash.h"

static void hash_place(struct hash_table *table, struct hash_slot slot)
{
	size_t i = slot.hash & (table->size - 1);

	while (table->slots[i].item)
		i = (i + 1) & (table->size - 1);
	table->slots[i] = slot;
}

void hash_reserve(struct hash_table *table, size_t nr)
{
	struct hash_table old = *table;

	while (table->size / 2 < nr)
		table->size = table->size * 2 ?: 64;
	if (table->size == old.size)
		return;
	table->slots = xcalloc(table->size, sizeof(*table->slots));
	for (size_t i = 0; i < old.size; i++) {
		if (old.slots[i].item)
			hash_place(table, old.slots[i]);
	}
	free(old.slots);
}

void hash_add(struct hash_table *table, u64 hash, void *item)
{
	if (table->nr >= table->size / 2)
		hash_reserve(table, table->nr + 1);
	hash_place(table, (struct hash_slot){ hash, item });
	table->nr++;
}

void hash_release(struct hash_table *table)
{
	free(table->slots);
	*table = (struct hash_table){};
}
