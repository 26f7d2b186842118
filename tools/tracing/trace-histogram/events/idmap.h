/* SPDX-License-Identifier: GPL-2.0 */
/* A map from a pid or tid to an item. Unlike a hash_table, it can remove entries. */
#ifndef EVENTS_IDMAP_H
#define EVENTS_IDMAP_H

#include "base/util.h"

/* Ids are given out in order, so their low bits make a good hash. */
#define IDMAP_BUCKETS	4096U

/* The first member of each item. */
struct idmap_node {
	struct idmap_node *next;
	int id;
};

/* A zeroed one is empty. */
struct idmap {
	struct idmap_node *buckets[IDMAP_BUCKETS];
};

/* Where the node for @id is, or would be. */
static inline struct idmap_node **idmap_link(struct idmap *map, int id)
{
	struct idmap_node **link = &map->buckets[id % IDMAP_BUCKETS];

	while (*link && (*link)->id != id)
		link = &(*link)->next;
	return link;
}

static inline void *idmap_find(struct idmap *map, int id)
{
	return *idmap_link(map, id);
}

/* The item for @id. If there is none, add a zeroed one of @size bytes. */
static inline void *idmap_get(struct idmap *map, int id, size_t size)
{
	struct idmap_node **link = idmap_link(map, id);

	if (unlikely(!*link)) {
		*link = xcalloc(1, size);
		(*link)->id = id;
	}
	return *link;
}

/* Pass the item for @id, if any, to @release, which has to free it. */
static inline void idmap_remove(struct idmap *map, int id, void (*release)(void *item))
{
	struct idmap_node **link = idmap_link(map, id), *node = *link;

	if (node) {
		*link = node->next;
		release(node);
	}
}

static inline void idmap_clear(struct idmap *map, void (*release)(void *item))
{
	for (size_t i = 0; i < IDMAP_BUCKETS; i++) {
		while (map->buckets[i])
			idmap_remove(map, map->buckets[i]->id, release);
	}
}

#endif /* EVENTS_IDMAP_H */
