// SPDX-License-Identifier: GPL-2.0
/* The frames of "perf script", and the fields around them that are not frames. */
#include "read/perf_frame.h"
#include "read/perf_line.h"

/* How many numbers in one line are tried as the instruction's address. */
#define MAX_ADDRESSES		32

bool perf_parse_frame(struct span line, struct perf_place *place)
{
	place->digits.ptr = line.ptr;
	if (!span_eat_hex(&line, &place->address))
		return false;
	place->digits.end = line.ptr;
	if (!span_eat_blanks(&line) && !span_empty(line))
		return false;
	place->object = span_between(line.end, line.end);
	perf_chop_object(&line, &place->object);
	place->symbol = line;
	return true;
}

bool perf_is_padded(const char *raw, const struct perf_place *place)
{
	return perf_width(raw, place->digits) >= PERF_ADDRESS_WIDTH;
}

static bool is_page_size(struct span word)
{
	return span_is(word, "N/A") ||
	       (!span_empty(span_take(&word, is_digit)) && span_len(word) == 1 &&
		strchr("BKMG", *word.ptr));
}

/* Does @word start the registers, the instruction, the branches or the like? */
static bool starts_trailer(struct span word)
{
	return span_starts(word, "ABI:") || perf_is_label(word) || span_is(word, "=>") ||
	       (span_chr(word, '/') &&
		(span_find(word, "/-/") || span_find(word, "/P/") || span_find(word, "/M/")));
}

/* Behind the parenthesis that closes the one at the start of @s, or NULL. */
static const char *closing_parenthesis(struct span s)
{
	for (int nesting = 0; !span_empty(s); s.ptr++) {
		nesting += (*s.ptr == '(') - (*s.ptr == ')');
		if (!nesting)
			return s.ptr + 1;
	}
	return NULL;
}

/* Where the symbol and object at the start of @s end, and the next field begins. */
static const char *place_end(const char *raw, struct span s)
{
	for (;;) {
		const char *end = s.ptr;
		struct span word = span_token(&s);

		if (span_starts(word, "(/") || span_starts(word, "(["))
			return closing_parenthesis(span_between(word.ptr, s.end)) ?: s.end;
		if (span_empty(word) || starts_trailer(word) || is_page_size(word) ||
		    span_chr(span_between(end, word.ptr), '\t') ||
		    (span_all(word, is_hex) && perf_width(raw, word) >= PERF_ADDRESS_WIDTH - 1))
			return end;
	}
}

/* A tracepoint's own text holds numbers too. @first is set if no field comes before @place. */
static bool may_be_ip(const char *raw, const struct perf_place *place, bool first)
{
	struct span symbol = place->symbol;
	bool padded = perf_is_padded(raw, place);

	if ((span_len(symbol) > 1 && is_digit(*symbol.ptr)) || span_first(symbol) == '|')
		return false;
	if (!span_empty(place->object))
		return padded || first || place->address > 0xffff;
	if (span_chr(symbol, '=') && !span_find(symbol, "operator"))
		return false;
	if (!padded)
		return first && place->address > 0xffff && !span_empty(symbol);
	return first || span_len(place->digits) < 16 || span_starts(place->digits, "ffffffff") ||
	       (!span_empty(symbol) && !span_chr(symbol, ' '));
}

/* The data address, its source and the weight look alike, but come before the instruction. */
bool perf_find_ip(const char *raw, struct span fields, struct perf_place *ip)
{
	const char *start = fields.ptr;
	struct perf_place place;
	bool found = false;
	struct span word;
	int tries = 0;

	while (!span_empty(word = span_token(&fields))) {
		const char *end;

		if ((found && starts_trailer(word)) || span_starts(word, "ABI:"))
			break;
		if (!span_all(word, is_hex) || (word.ptr != start && span_len(word) <= 4 &&
						perf_width(raw, word) < PERF_ADDRESS_WIDTH))
			continue;
		if (++tries > MAX_ADDRESSES)
			break;
		end = place_end(raw, fields);
		if (perf_parse_frame(span_between(word.ptr, end), &place) &&
		    may_be_ip(raw, &place, word.ptr == start)) {
			*ip = place;
			found = true;
			fields.ptr = end;
		}
	}
	return found;
}

/* "file.c:12", "libc.so.6[1c2f0]" or "main+18" */
static bool ends_source(struct span word)
{
	u64 number;

	if (span_chop(&word, "]"))
		return !span_empty(span_take_last(&word, is_hex)) && span_chop(&word, "[") &&
		       !span_empty(word);
	return span_chop_dec(&word, &number) && (span_chop(&word, ":") || span_chop(&word, "+"));
}

bool perf_is_source(struct span line)
{
	struct span rest = line, word;

	/* A line of code: "|12    x++;". */
	if (span_eat(&rest, "|"))
		return is_digit(span_first(rest));
	while (!span_empty(word = span_token(&rest)) && !span_chr(word, '=')) {
		/* Without a call chain, the sample's last fields follow on this line. */
		if (ends_source(word))
			return span_empty(rest) || span_is(rest, " (inlined)") ||
			       perf_is_trailer(span_trim(rest));
	}
	return false;
}

bool perf_is_trailer(struct span line)
{
	struct span word = span_token(&line);

	if (span_all(word, is_hex)) {
		word = span_token(&line);
		if (span_empty(word))
			return true;
	}
	return starts_trailer(word) || is_page_size(word);
}
