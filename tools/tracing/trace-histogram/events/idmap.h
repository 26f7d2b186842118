/* SPDX-License-Identifier: GPL-2.0 */
/* Things by their pid or tid. Unlike a hash_table it can forget them, as tasks exit. */
#ifndef EVENTS_IDMAP_H
#define EVENTS_IDMAP_H

#include "base/util.h"

/* Ids are given out in order, so their low bits make a good hash. */
#define IDMAP_BUCKETS	4096U

/* Embed this. */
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

static inline void idmap_add(struct idmap *map, struct idmap_node *node, int id)
{
	*node = (struct idmap_node){ map->buckets[id % IDMAP_BUCKETS], id };
	map->buckets[id % IDMAP_BUCKETS] = node;
}

/* Returns the node that was taken out, or NULL. */
static inline struct idmap_node *idmap_remove(struct idmap *map, int id)
{
	struct idmap_node **link = idmap_link(map, id), *node = *link;

	if (node)
		*link = node->next;
	return node;
}

static inline void idmap_clear(struct idmap *map, void (*release)(struct idmap_node *node))
{
	for (size_t i = 0; i < IDMAP_BUCKETS; i++) {
		while (map->buckets[i])
			release(idmap_remove(map, map->buckets[i]->id));
	}
}

#endif /* EVENTS_IDMAP_H */
