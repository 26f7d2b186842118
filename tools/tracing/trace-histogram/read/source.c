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

/* Skip a quoted string. The kernel does not escape a quote within one. */
static void skip_string(struct span *text)
{
	struct span rest = span_between(text->ptr + 1, text->end);

	text->ptr++;
	while ((rest.ptr = span_chr(rest, '"'))) {
		rest.ptr++;
		if (span_empty(rest) || strchr(",). ", *rest.ptr)) {
			*text = rest;
			return;
		}
	}
	text->ptr = text->end;
}

/* Leave in @text what follows the next "@name@separator" that is a word of its own. */
static bool find_field(struct span *text, const char *name, const char *separator)
{
	while (!span_empty(*text)) {
		struct span word = span_take(text, is_word);

		if (span_is(word, name) && span_eat(text, separator))
			return true;
		if (span_first(*text) == '"')
			skip_string(text);
		else if (span_empty(word))
			text->ptr++;
	}
	return false;
}

bool span_field_number(struct span fields, const char *name, u64 *value)
{
	static const char *const separators[] = { "=", ": ", " = ", " " };

	for (size_t i = 0; i < ARRAY_SIZE(separators); i++) {
		struct span rest = fields;

		while (find_field(&rest, name, separators[i])) {
			if (span_eat_number(&rest, value) && !is_word(span_first(rest)))
				return true;
		}
	}
	return false;
}

u64 source_weight(struct source *src, struct span fields)
{
	u64 weight;

	if (!src->load->weight || !span_field_number(fields, src->load->weight, &weight))
		return 0;
	src->weighed = true;
	return weight;
}

u64 source_syscall_weight(struct source *src, struct span args)
{
	u64 weight;

	if (!src->load->weight || !find_field(&args, src->load->weight, ": ") ||
	    !span_eat_hex(&args, &weight))
		return 0;
	src->weighed = true;
	return weight;
}
