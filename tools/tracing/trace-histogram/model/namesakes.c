// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "model/namesakes.h"

/* The traced functions of one name. */
struct family {
	const char *name;
	const struct frame *first;
	bool modules_differ;
	bool positions_differ;
};

/* The traced function of @path, if the input says where it lies. */
static const struct frame *placed_function(const struct path *path)
{
	const struct frame *frame = path->frames[0];

	return !path->event && frame->sympos ? frame : NULL;
}

static struct family *family_of(struct namesakes *namesakes, const struct frame *function)
{
	struct family key = { function->name, function };

	return dict_get(&namesakes->names, &key, name);
}

void namesakes_find(struct namesakes *namesakes, const struct model *model, struct arena *arena)
{
	*namesakes = (struct namesakes){ .arena = arena };
	for (size_t i = 0; i < model->nr_paths; i++) {
		const struct frame *function = placed_function(model->paths[i]);
		struct family *family;

		if (!function)
			continue;
		family = family_of(namesakes, function);
		family->modules_differ |= function->module != family->first->module;
		family->positions_differ |= function->sympos != family->first->sympos;
		namesakes->any |= family->modules_differ || family->positions_differ;
	}
}

const struct path *namesakes_rename(struct namesakes *namesakes, const struct path *path)
{
	const struct frame *function = namesakes->any ? placed_function(path) : NULL;
	size_t size = sizeof(*path) + path->depth * sizeof(*path->frames);
	const struct family *family;
	struct frame renamed;
	struct path *copy;

	if (!function)
		return path;
	family = family_of(namesakes, function);
	renamed = *function;
	if (family->modules_differ && function->module)
		renamed.name = intern_printf("%s@%s", renamed.name, function->module);
	if (family->positions_differ)
		renamed.name = intern_printf("%s#%u", renamed.name, function->sympos);
	if (renamed.name == function->name)
		return path;
	copy = memcpy(arena_alloc(namesakes->arena, size), path, size);
	copy->frames[0] = frame_get(&renamed);
	return copy;
}

void namesakes_release(struct namesakes *namesakes)
{
	dict_release(&namesakes->names);
}
