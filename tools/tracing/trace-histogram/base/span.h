/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A piece of text with no NUL at its end, and functions to parse it.
 *
 * span_eat*() take from the front and span_chop*() from the back. Both return
 * whether they found what was asked for, and leave the span alone if not.
 */
#ifndef BASE_SPAN_H
#define BASE_SPAN_H

#include "base/util.h"

struct span {
	const char *ptr;
	const char *end;
};

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_alpha(char c)
{
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_hex(char c)
{
	return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f');
}

static inline bool is_word(char c)
{
	return is_alpha(c) || is_digit(c) || c == '_';
}

/* A character of a symbol, which may have a suffix such as ".isra.0". */
static inline bool is_symbol(char c)
{
	return is_word(c) || c == '.' || c == '$';
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline int hex_value(char c)
{
	return is_digit(c) ? c - '0' : (c | 0x20) - 'a' + 10;
}

static inline struct span span_between(const char *ptr, const char *end)
{
	return (struct span){ ptr, end };
}

static inline struct span span_of(const char *str)
{
	return span_between(str, str + strlen(str));
}

static inline size_t span_len(struct span s)
{
	return s.end - s.ptr;
}

static inline bool span_empty(struct span s)
{
	return s.ptr == s.end;
}

static inline char span_first(struct span s)
{
	return span_empty(s) ? '\0' : *s.ptr;
}

static inline char span_last(struct span s)
{
	return span_empty(s) ? '\0' : s.end[-1];
}

static inline bool span_starts(struct span s, const char *str)
{
	return span_len(s) >= strlen(str) && !memcmp(s.ptr, str, strlen(str));
}

static inline bool span_ends(struct span s, const char *str)
{
	return span_len(s) >= strlen(str) && !memcmp(s.end - strlen(str), str, strlen(str));
}

static inline bool span_is(struct span s, const char *str)
{
	return span_len(s) == strlen(str) && span_starts(s, str);
}

/* Most spans are one line, and on those memmem() spends longer preparing than searching. */
static inline const char *span_find(struct span s, const char *str)
{
	size_t len = strlen(str), rare = *str == ' ' && len > 1;

	if (span_len(s) > 256)
		return memmem(s.ptr, span_len(s), str, len);
	for (const char *p; !span_empty(s) && span_len(s) >= len; s.ptr = p - rare + 1) {
		p = memchr(s.ptr + rare, str[rare], span_len(s) - len + 1);
		if (!p)
			break;
		if (!memcmp(p - rare, str, len))
			return p - rare;
	}
	return NULL;
}

static inline const char *span_chr(struct span s, char c)
{
	return span_empty(s) ? NULL : memchr(s.ptr, c, span_len(s));
}

static inline const char *span_rchr(struct span s, char c)
{
	return span_empty(s) ? NULL : memrchr(s.ptr, c, span_len(s));
}

static inline bool span_eat(struct span *s, const char *str)
{
	if (!span_starts(*s, str))
		return false;
	s->ptr += strlen(str);
	return true;
}

static inline bool span_chop(struct span *s, const char *str)
{
	if (!span_ends(*s, str))
		return false;
	s->end -= strlen(str);
	return true;
}

/* Take the leading characters that pass @test, and return them. */
static inline struct span span_take(struct span *s, bool (*test)(char))
{
	const char *start = s->ptr;
	const char *p = start;

	while (p < s->end && test(*p))
		p++;
	s->ptr = p;
	return span_between(start, p);
}

static inline struct span span_take_last(struct span *s, bool (*test)(char))
{
	const char *end = s->end;
	const char *p = end;

	while (p > s->ptr && test(p[-1]))
		p--;
	s->end = p;
	return span_between(p, end);
}

static inline bool span_all(struct span s, bool (*test)(char))
{
	return !span_empty(span_take(&s, test)) && span_empty(s);
}

static inline bool span_eat_blanks(struct span *s)
{
	return !span_empty(span_take(s, is_blank));
}

static inline bool span_chop_blanks(struct span *s)
{
	return !span_empty(span_take_last(s, is_blank));
}

static inline struct span span_trim(struct span s)
{
	span_eat_blanks(&s);
	span_chop_blanks(&s);
	return s;
}

static inline bool is_not_blank(char c)
{
	return !is_blank(c);
}

/* Take the next run of characters between blanks. */
static inline struct span span_token(struct span *s)
{
	span_eat_blanks(s);
	return span_take(s, is_not_blank);
}

/* Fails on a number that does not fit. */
static inline bool span_eat_dec(struct span *s, u64 *value)
{
	const char *p = s->ptr;
	u64 sum = 0;

	for (; p < s->end && is_digit(*p); p++) {
		if (__builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, *p - '0', &sum))
			return false;
	}
	if (p == s->ptr)
		return false;
	s->ptr = p;
	*value = sum;
	return true;
}

/* Hexadecimal, with or without 0x. */
static inline bool span_eat_hex(struct span *s, u64 *value)
{
	struct span rest = *s, digits;

	span_eat(&rest, "0x");
	digits = span_take(&rest, is_hex);
	if (span_empty(digits) || span_len(digits) > 16)
		return false;
	for (*value = 0; !span_empty(digits); digits.ptr++)
		*value = *value << 4 | hex_value(*digits.ptr);
	*s = rest;
	return true;
}

/* Decimal, or hexadecimal after 0x. */
static inline bool span_eat_number(struct span *s, u64 *value)
{
	return span_starts(*s, "0x") ? span_eat_hex(s, value) : span_eat_dec(s, value);
}

static inline bool span_chop_dec(struct span *s, u64 *value)
{
	struct span rest = *s;
	struct span digits = span_take_last(&rest, is_digit);

	if (!span_eat_dec(&digits, value))
		return false;
	*s = rest;
	return true;
}

/* Is all of @s one number? */
static inline bool span_to_dec(struct span s, u64 *value)
{
	return span_eat_dec(&s, value) && span_empty(s);
}

static inline bool span_to_hex(struct span s, u64 *value)
{
	return span_eat_hex(&s, value) && span_empty(s);
}

#endif /* BASE_SPAN_H */
