/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Frames merge by name, but two traced functions of one name are two subjects.
 * Where a model has such, they are ranked as "name@module" or "name#2".
 */
#ifndef MODEL_NAMESAKES_H
#define MODEL_NAMESAKES_H

#include "model/model.h"

struct namesakes {
	struct dict names;
	struct arena *arena;
	bool any;
};

/* Find the names that several functions share. namesakes_rename() puts its copies in @arena. */
void namesakes_find(struct namesakes *namesakes, const struct model *model, struct arena *arena);
/* @path, or a copy whose subject has a name of its own. */
const struct path *namesakes_rename(struct namesakes *namesakes, const struct path *path);
void namesakes_release(struct namesakes *namesakes);

#endif /* MODEL_NAMESAKES_H */
