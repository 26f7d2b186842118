// SPDX-License-Identifier: GPL-2.0
#include "params/filter.h"

static bool has_field(const char *args, struct span name)
{
	static const char *const generic[] = { "cpu", "CPU", "comm", "COMM", "__probe_ip" };
	struct span rest = span_of(args), arg;

	if (span_starts(name, "common_"))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(generic); i++) {
		if (span_is(name, generic[i]))
			return true;
	}
	while (!span_empty(arg = span_token(&rest))) {
		struct span field = span_take(&arg, is_word);

		if (span_len(field) == span_len(name) &&
		    !memcmp(field.ptr, name.ptr, span_len(name)))
			return true;
	}
	return false;
}

/* Up to the next "&&" or "||" that is not in quotes. */
static void skip_comparison(struct span *text)
{
	char quote = 0;

	for (; !span_empty(*text); text->ptr++) {
		if (!quote && (span_eat(text, "&&") || span_eat(text, "||")))
			return;
		if (*text->ptr == quote)
			quote = 0;
		else if (!quote && (*text->ptr == '"' || *text->ptr == '\''))
			quote = *text->ptr;
	}
}

struct span filter_missing_field(const char *filter, const char *weight, const char *args)
{
	struct span text = span_of(filter ?: "");

	for (; !span_empty(text); skip_comparison(&text)) {
		struct span name;

		while (span_eat_blanks(&text) || span_eat(&text, "(") || span_eat(&text, "!"))
			;
		name = span_take(&text, is_word);
		if (!span_empty(name) && !has_field(args, name))
			return name;
	}
	return span_of(weight && !has_field(args, span_of(weight)) ? weight : "");
}
