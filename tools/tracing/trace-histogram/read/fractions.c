// SPDX-License-Identifier: GPL-2.0
#include "read/fractions.h"

struct fraction {
	struct path *path;
	u64 billionths;
	size_t serial;
};

void fractions_add(struct dict *fractions, struct path *path, u64 billionths)
{
	struct fraction key = { path, .serial = fractions->nr }, *fraction;

	if (likely(!billionths) || !path)
		return;
	fraction = dict_get(fractions, &key, path);
	fraction->billionths += billionths;
	measures_add(&path->measures, &(struct measures){ fraction->billionths / BILLION });
	fraction->billionths %= BILLION;
}

/* The greatest first, and equal ones as they came. */
static int compare_fractions(const void *left, const void *right)
{
	const struct fraction *a = *(void *const *)left, *b = *(void *const *)right;

	if (a->billionths != b->billionths)
		return a->billionths < b->billionths ? 1 : -1;
	return a->serial < b->serial ? -1 : 1;
}

void fractions_settle(struct dict *fractions, struct model *model)
{
	const struct fraction *fraction;
	u64 sum = BILLION / 2;

	dict_for_each(fractions, fraction)
		sum += fraction->billionths;
	if (fractions->nr)
		qsort(fractions->items, fractions->nr, sizeof(void *), compare_fractions);
	dict_for_each(fractions, fraction) {
		measures_add(&fraction->path->measures, &(struct measures){ sum >= BILLION });
		sum -= min_t(u64, sum, BILLION);
		model_add_loss(model, "rounded",
			       "paths whose count was a fraction that rounds to nothing",
			       !fraction->path->measures.hits);
	}
	dict_release(fractions);
}
