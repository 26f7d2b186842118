// SPDX-License-Identifier: GPL-2.0
#include "read/fractions.h"

struct fraction {
	struct path *path;
	u64 billionths;
	size_t serial;
};

static bool fraction_matches(const void *item, const void *path)
{
	return ((const struct fraction *)item)->path == path;
}

void fractions_add(struct fractions *fractions, struct path *path, u64 billionths)
{
	struct fraction *fraction;
	u64 hash;

	if (likely(!billionths) || !path)
		return;
	hash = hash_pointer(0, path);
	fraction = hash_find(&fractions->by_path, hash, fraction_matches, path);
	if (!fraction) {
		fraction = arena_alloc(&fractions->arena, sizeof(*fraction));
		*fraction = (struct fraction){ path, .serial = fractions->by_path.nr };
		hash_add(&fractions->by_path, hash, fraction);
	}
	fraction->billionths += billionths;
	measures_add(&path->measures, &(struct measures){ fraction->billionths / BILLION });
	fraction->billionths %= BILLION;
}

/* The greatest first, and equal ones as they came. */
static int compare_fractions(const void *left, const void *right)
{
	const struct fraction *a = left, *b = right;

	if (a->billionths != b->billionths)
		return a->billionths < b->billionths ? 1 : -1;
	return a->serial < b->serial ? -1 : 1;
}

void fractions_settle(struct fractions *fractions, struct model *model)
{
	struct fraction *all = xcalloc(fractions->by_path.nr, sizeof(*all));
	u64 sum = BILLION / 2;
	size_t nr = 0;

	for (size_t i = 0; i < fractions->by_path.size; i++) {
		const struct fraction *fraction = fractions->by_path.slots[i].item;

		if (fraction) {
			all[nr++] = *fraction;
			sum += fraction->billionths;
		}
	}
	qsort(all, nr, sizeof(*all), compare_fractions);
	for (size_t i = 0; i < nr; i++) {
		measures_add(&all[i].path->measures, &(struct measures){ i < sum / BILLION });
		model_add_loss(model, "rounded",
			       "paths whose count was a fraction that rounds to nothing",
			       !all[i].path->measures.hits);
	}
	free(all);
	hash_release(&fractions->by_path);
	arena_release(&fractions->arena);
}
