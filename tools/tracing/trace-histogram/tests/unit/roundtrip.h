/* SPDX-License-Identifier: GPL-2.0 */
/* The property that a written report reads back to the same ranking. */
#ifndef TESTS_UNIT_ROUNDTRIP_H
#define TESTS_UNIT_ROUNDTRIP_H

#include "read/load.h"
#include "write/writer.h"

/* The whole report in @format, to be freed. */
static inline char *written(const struct model *model, const struct selection *selection,
			    const char *format, size_t *size)
{
	struct ranking *ranking = ranking_new(model, selection);
	struct output out = {};
	size_t len;
	char *text;

	out.file = open_memstream(&text, &len);
	writer_find(format)->write(ranking, &out);
	fclose(out.file);
	ranking_free(ranking);
	if (size)
		*size = len;
	return text;
}

static inline bool same_rank(const struct ranking *ranking, const struct rank *a,
			     const struct rank *b)
{
	return !memcmp(&a->measures, &b->measures, sizeof(a->measures)) && a->cut == b->cut &&
	       !ranking_compare_names(ranking, a, b);
}

static inline bool same_ranking(const struct model *a, const struct model *b,
				const struct selection *selection)
{
	struct ranking *left = ranking_new(a, selection), *right = ranking_new(b, selection);
	bool same = left->nr_ranks == right->nr_ranks;

	for (size_t i = 0; same && i < left->nr_ranks; i++)
		same = same_rank(left, left->ranks[i], right->ranks[i]);
	ranking_free(left);
	ranking_free(right);
	return same;
}

/* Folded stacks have only names, so a path's task and event come back as frames. */
static inline void flatten(struct model *flat, const struct model *model,
			   const struct selection *selection)
{
	struct ranking *ranking = ranking_new(model, selection);
	const char **names = xcalloc(ranking->max_depth + RANK_EXTRA_NAMES, sizeof(*names));
	struct hit hit = {};

	hit.frames = xcalloc(ranking->max_depth + RANK_EXTRA_NAMES, sizeof(*hit.frames));
	for (size_t i = 0; i < ranking->nr_ranks; i++) {
		hit.measures.hits = ranking->ranks[i]->measures.hits;
		hit.depth = ranking_stack(ranking, ranking->ranks[i], names);
		for (u32 j = 0; j < hit.depth; j++)
			hit.frames[j] = frame_named(names[hit.depth - 1 - j]);
		model_add(flat, &hit);
	}
	free(hit.frames);
	free(names);
	ranking_free(ranking);
}

/* Prints both reports if not. */
static inline bool reads_back(const struct model *model, const struct selection *selection,
			      const char *format)
{
	struct load load = { .model = model_new(model->by) };
	struct model *flat = model_new(0);
	bool folded = !strcmp(format, "folded"), same;
	size_t size;
	char *text = written(model, selection, format, &size);

	load_buffer(&load, text, size, format);
	if (folded)
		flatten(flat, model, selection);
	same = same_ranking(folded ? flat : model, load.model, selection);
	if (!same) {
		char *again = written(load.model, selection, format, NULL);

		printf("This %s:\n%s\nreads back as:\n%s\n", format, text, again);
		fflush(stdout);
		free(again);
	}
	free(text);
	model_free(flat);
	model_free(load.model);
	return same;
}

#endif /* TESTS_UNIT_ROUNDTRIP_H */
