// SPDX-License-Identifier: GPL-2.0
#include "read/instances.h"

struct owner {
	const char *subject;
	const char *instance;
	bool shared;
};

static struct owner *owner_of(struct dict *owners, const struct path *path)
{
	struct owner key = { path->event ?: path->frames[0]->label, path->task.instance };

	return dict_get(owners, &key, subject);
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
	struct dict owners = {};
	struct model *copy;

	if (!has_instances(model))
		return;
	for (size_t i = 0; i < model->nr_paths; i++) {
		struct owner *owner = owner_of(&owners, model->paths[i]);

		owner->shared |= owner->instance != model->paths[i]->task.instance;
	}
	for (size_t i = 0; i < model->nr_paths; i++) {
		if (!owner_of(&owners, model->paths[i])->shared)
			model->paths[i]->task.instance = NULL;
	}
	dict_release(&owners);

	/* The paths have changed under their hashes. */
	copy = model_new(model->by);
	model_merge(copy, model);
	model_clear(model);
	model_take(model, copy);
}
