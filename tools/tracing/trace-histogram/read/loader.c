// SPDX-License-Identifier: GPL-2.0
#include "read/reader.h"

struct path *loader_add(struct loader *ldr, struct hit *hit)
{
	hit->frames = ldr->frames;
	hit->depth = ldr->depth;
	ldr->depth = 0;
	if (unlikely(ldr->in.error == -E2BIG && hit->depth == MAX_STACK_DEPTH))
		return NULL;
	ldr->found = true;
	return model_add(ldr->model, hit);
}

void loader_abandon(struct loader *ldr)
{
	if (ldr->depth && ldr->depth < MAX_STACK_DEPTH)
		model_add_loss(ldr->model, LOSS_INCOMPLETE, NULL, 1);
	ldr->depth = 0;
}

void loader_skip(struct loader *ldr, struct span line)
{
	if (!span_empty(line) && *line.ptr != '#')
		ldr->unparsed++;
}

struct model *loader_stackless(struct loader *ldr, const char *note)
{
	if (!ldr->stackless)
		ldr->stackless = model_new(ldr->model->by);
	ldr->stackless_note = ldr->stackless_note ?: note;
	return ldr->stackless;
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

u64 loader_weight(struct loader *ldr, struct span fields)
{
	u64 weight;

	if (!ldr->load->weight || !span_field_number(fields, ldr->load->weight, &weight))
		return 0;
	ldr->weighed = true;
	return weight;
}

u64 loader_syscall_weight(struct loader *ldr, struct span args)
{
	u64 weight;

	if (!ldr->load->weight || !find_field(&args, ldr->load->weight, ": ") ||
	    !span_eat_hex(&args, &weight))
		return 0;
	ldr->weighed = true;
	return weight;
}
