// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "read/bcc_frame.h"
#include "read/perf_frame.h"

/* A shorter run of hexadecimal digits is taken for a word. */
#define MIN_ADDRESS_DIGITS	6

/* "#3 0xADDRESS", memleak's "3 [<ADDRESS>]", or the address alone. */
static u64 eat_address(struct span *line)
{
	struct span s = *line, word;
	u64 index, address;

	if (span_eat(&s, "#") ? span_eat_dec(&s, &index) :
	    span_eat_dec(&s, &index) && span_starts(s, " [<"))
		*line = span_trim(s);
	s = *line;
	word = span_token(&s);
	if (span_eat(&word, "[<"))
		span_chop(&word, ">]");
	if (span_len(word) < MIN_ADDRESS_DIGITS || !span_to_hex(word, &address) ||
	    (span_empty(s) && !span_starts(word, "0x")))
		return 0;
	*line = span_trim(s);
	return address;
}

/* "(/usr/bin/a+0x1240)". A C++ name may end in parentheses too. */
static void chop_file(struct span *line, struct frame *frame)
{
	struct span rest = *line, file;
	const char *plus;

	if (!perf_chop_object(&rest, &file))
		return;
	plus = span_rchr(file, '+');
	if (plus && span_to_hex(span_between(plus + 1, file.end), &frame->image_offset)) {
		frame->flags |= FRAME_HAS_IMAGE_OFFSET;
		file.end = plus;
	} else if (span_first(file) != '/') {
		return;
	}
	frame->module = intern_span(file);
	frame->flags |= FRAME_USER;
	*line = rest;
}

/* The "file.c:12" that the memleak in C prints behind the offset. */
static void chop_source(struct span *line)
{
	struct span rest = *line, word = span_take_last(&rest, is_not_blank);
	u64 number;

	if (span_chop_dec(&word, &number) && span_chop(&word, ":") && span_chop_blanks(&rest) &&
	    span_find(rest, "+0x"))
		*line = rest;
}

void bcc_parse_frame(struct span line, struct frame *frame)
{
	u64 address = eat_address(&line);
	struct frame place = {};

	line = bcc_unquote(line);
	span_chop(&line, "_[k]");
	chop_file(&line, &place);
	chop_source(&line);
	/* offwaketime adds an error number. */
	if (span_starts(line, "[Missed ") && span_chr(line, ']'))
		line.end = span_chr(line, ']') + 1;
	frame_parse(line, frame);

	frame->address = frame->address ?: address;
	if (frame->address && frame->name && !strcmp(frame->name, "[unknown]"))
		frame->name = NULL;
	if (place.module) {
		frame->module = place.module;
		frame->image_offset = place.image_offset;
		frame->flags |= place.flags;
	} else if (frame->module && !strcmp(frame->module, "kernel")) {
		frame->module = NULL;
	} else if (frame->module && strpbrk(frame->module, "./")) {
		frame->flags |= FRAME_USER;
	}
}
