// SPDX-License-Identifier: GPL-2.0
#include "write/names.h"

struct numbered {
	const char *name;
	size_t index;
};

static bool numbered_matches(const void *item, const void *name)
{
	return ((const struct numbered *)item)->name == name;
}

size_t names_index(struct names *names, const char *name)
{
	u64 hash = hash_pointer(0, name);
	struct numbered *entry = hash_find(&names->table, hash, numbered_matches, name);

	if (!entry) {
		entry = arena_alloc(&names->arena, sizeof(*entry));
		*entry = (struct numbered){ name, names->nr };
		hash_add(&names->table, hash, entry);
		array_reserve(names->list, names->capacity, names->nr + 1);
		names->list[names->nr++] = name;
	}
	return entry->index;
}

void names_release(struct names *names)
{
	hash_release(&names->table);
	arena_release(&names->arena);
	free(names->list);
}
