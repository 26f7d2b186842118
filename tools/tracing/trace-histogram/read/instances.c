// SPDX-License-Identifier: GPL-2.0
#include "read/instances.h"

struct owner {
	const char *subject;
	const char *instance;
	bool shared;
};

static bool owner_matches(const void *item, const void *subject)
{
	return ((const struct owner *)item)->subject == subject;
}

static struct owner *owner_of(struct hash_table *owners, struct arena *arena,
			      const struct path *path)
{
	const char *subject = path->event ?: path->frames[0]->label;
	u64 hash = hash_pointer(0, subject);
	struct owner *owner = hash_find(owners, hash, owner_matches, subject);

	if (!owner) {
		owner = arena_alloc(arena, sizeof(*owner));
		*owner = (struct owner){ subject, path->task.instance };
		hash_add(owners, hash, owner);
	}
	return owner;
}

static bool has_instances(const struct model *model)
{
	for (size_t i = 0; i < model->nr_paths; i++) {
		if (model->paths[i]->task.instance)
			return true;
	}
	return false;
}

void instances_simplify(struct model *model)
{
	struct hash_table owners = {};
	struct arena arena = {};
	struct model *copy;

	if (!has_instances(model))
		return;
	for (size_t i = 0; i < model->nr_paths; i++) {
		struct owner *owner = owner_of(&owners, &arena, model->paths[i]);

		owner->shared |= owner->instance != model->paths[i]->task.instance;
	}
	for (size_t i = 0; i < model->nr_paths; i++) {
		if (!owner_of(&owners, &arena, model->paths[i])->shared)
			model->paths[i]->task.instance = NULL;
	}
	hash_release(&owners);
	arena_release(&arena);

	/* The paths have changed under their hashes. */
	copy = model_new(model->by);
	model_merge(copy, model);
	model_clear(model);
	model_take(model, copy);
}
