// SPDX-License-Identifier: GPL-2.0
#include "read/doubles.h"
#include "read/pairing.h"

struct suspect {
	const char *function;
	const char *instance;
	bool counted;
	u64 orphans;
	u64 stackless;		/* entries that got no stack */
};

static struct suspect *suspect_of(struct dict *doubles, const struct path *path)
{
	struct suspect key = { path->frames[0]->name, path->task.instance };

	return path->event ? NULL : dict_find(doubles, &key, instance);
}

void doubles_suspect(struct dict *doubles, const struct path *path)
{
	struct suspect key = { path->frames[0]->name, path->task.instance };

	if (key.function)
		(void)dict_get(doubles, &key, instance);
}

static u64 count_stackless(const struct dict *subjects, const char *function)
{
	const struct traced *traced;
	u64 count = 0;

	dict_for_each(subjects, traced) {
		if (traced->function && traced->function->name == function)
			count += traced->seen - traced->paired;
	}
	return count;
}

void doubles_judge(struct dict *doubles, const struct model *counted, const struct model *orphans,
		   const struct dict *subjects)
{
	struct suspect *suspect;

	if (!doubles->nr)
		return;
	dict_for_each(doubles, suspect)
		*suspect = (struct suspect){ suspect->function, suspect->instance };
	for (size_t i = 0; i < counted->nr_paths; i++) {
		suspect = suspect_of(doubles, counted->paths[i]);
		if (suspect)
			suspect->counted = true;
	}
	for (size_t i = 0; i < orphans->nr_paths; i++) {
		suspect = suspect_of(doubles, orphans->paths[i]);
		if (suspect)
			suspect->orphans += orphans->paths[i]->measures.hits;
	}
	dict_for_each(doubles, suspect) {
		if (suspect->counted)
			suspect->stackless = count_stackless(subjects, suspect->function);
	}
}

/* With as many stackless entries as orphans, each call has one stack, which came first. */
bool doubles_has(struct dict *doubles, const struct path *path)
{
	const struct suspect *suspect = suspect_of(doubles, path);

	return suspect && suspect->counted && suspect->orphans > suspect->stackless;
}
