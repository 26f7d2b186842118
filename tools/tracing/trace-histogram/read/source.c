// SPDX-License-Identifier: GPL-2.0
#include "read/reader.h"

struct path *source_add(struct source *src, struct hit *hit)
{
	hit->frames = src->frames;
	hit->depth = src->depth;
	src->depth = 0;
	if (unlikely(src->in.error == -E2BIG && hit->depth == MAX_STACK_DEPTH))
		return NULL;
	src->found = true;
	return model_add(src->model, hit);
}

void source_abandon(struct source *src)
{
	if (src->depth && src->depth < MAX_STACK_DEPTH)
		model_add_loss(src->model, LOSS_INCOMPLETE, NULL, 1);
	src->depth = 0;
}

void source_skip(struct source *src, struct span line)
{
	if (!span_empty(line) && *line.ptr != '#')
		src->unparsed++;
}

struct model *source_stackless(struct source *src, const char *note)
{
	if (!src->stackless)
		src->stackless = model_new(src->model->by);
	src->stackless_note = src->stackless_note ?: note;
	return src->stackless;
}

bool span_field(struct span text, const char *key, struct span *value)
{
	struct span word;

	while (!span_empty(word = span_token(&text))) {
		if (span_eat(&word, key) && span_eat(&word, "=")) {
			*value = word;
			return true;
		}
	}
	return false;
}

u64 source_weight(struct source *src, struct span fields)
{
	struct span value;
	u64 weight;

	if (!src->load->weight || !span_field(fields, src->load->weight, &value) ||
	    !span_eat_number(&value, &weight) || is_word(span_first(value)))
		return 0;
	src->weighed = true;
	return weight;
}
