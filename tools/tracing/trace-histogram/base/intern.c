// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/escape.h"
#include "base/hash.h"
#include "base/intern.h"

struct string {
	size_t len;
	char text[];
};

static struct hash_table strings;
static struct arena arena;

static bool string_matches(const void *item, const void *key)
{
	const struct string *string = item;
	const struct span *text = key;

	return string->len == span_len(*text) && !memcmp(string->text, text->ptr, string->len);
}

const char *intern_span(struct span text)
{
	struct string *string;
	const char *nul;
	u64 hash;

	if (span_empty(text))
		text = span_of("");
	hash = hash_bytes(text.ptr, span_len(text));
	string = hash_find(&strings, hash, string_matches, &text);
	if (likely(string))
		return string->text;

	nul = span_chr(text, '\0');
	if (nul)
		return intern_span(span_between(text.ptr, nul));
	string = arena_alloc(&arena, sizeof(*string) + span_len(text) + 1);
	string->len = span_len(text);
	memcpy(string->text, text.ptr, string->len);
	hash_add(&strings, hash, string);
	return string->text;
}

const char *intern(const char *str)
{
	return str ? intern_span(span_of(str)) : NULL;
}

const char *intern_unescaped(struct span text)
{
	const char *str;
	char *copy;

	if (likely(!span_chr(text, '\\')))
		return intern_span(text);
	copy = memcpy(xmalloc(span_len(text)), text.ptr, span_len(text));
	str = intern_span(span_between(copy, copy + unescape(copy, span_len(text))));
	free(copy);
	return str;
}

const char *intern_printf(const char *fmt, ...)
{
	char small[256], *text = small;
	const char *str;
	va_list args;
	size_t len;

	va_start(args, fmt);
	len = vsnprintf(small, sizeof(small), fmt, args);
	va_end(args);
	if (len >= sizeof(small)) {
		text = xmalloc(len + 1);
		va_start(args, fmt);
		vsnprintf(text, len + 1, fmt, args);
		va_end(args);
	}
	str = intern_span(span_between(text, text + len));
	if (text != small)
		free(text);
	return str;
}

void intern_release(void)
{
	hash_release(&strings);
	arena_release(&arena);
}
