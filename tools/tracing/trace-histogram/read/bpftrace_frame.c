// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "read/bpftrace_frame.h"
#include "read/perf_frame.h"

/* A shorter run of hexadecimal digits is taken for a word or a count. */
#define MIN_ADDRESS_DIGITS	4

struct pieces {
	u64 address;
	struct span symbol;	/* with its offset */
	struct span object;
	bool inlined;
};

static bool ends_with_offset(struct span text)
{
	u64 offset;

	return span_chop_dec(&text, &offset) && span_chop(&text, "+") && !span_empty(text) &&
	       !is_blank(span_last(text));
}

/* Paths merge by function, so "@FILE:LINE" is dropped. Names and files may both hold an '@'. */
static void chop_source(struct pieces *p)
{
	struct span rest = p->symbol;
	u64 line;

	if (!span_chop_dec(&rest, &line) || !span_chop(&rest, ":"))
		return;
	for (; (rest.ptr = span_chr(rest, '@')); rest.ptr++) {
		if (p->inlined || ends_with_offset(span_between(p->symbol.ptr, rest.ptr))) {
			p->symbol.end = rest.ptr;
			return;
		}
	}
}

static struct pieces split_frame(struct span line)
{
	struct span rest = line, word = span_token(&rest), object;
	struct pieces p = { .symbol = line };

	if (span_len(word) >= MIN_ADDRESS_DIGITS && span_to_hex(word, &p.address)) {
		p.symbol = span_trim(rest);
		rest = p.symbol;
		if (perf_chop_object(&rest, &object)) {
			p.inlined = span_is(object, "inlined");
			p.object = object;
			p.symbol = rest;
		}
	} else {
		p.address = 0;
		p.inlined = span_eat(&p.symbol, "[inlined] ");
		chop_source(&p);
	}
	return p;
}

void bpftrace_parse_frame(struct span line, struct frame *frame)
{
	struct pieces p = split_frame(line);

	frame_parse(p.symbol, frame);
	frame->address = frame->address ?: p.address;
	if (p.inlined)
		frame->flags |= FRAME_INLINED;
	if (span_first(p.object) == '/') {
		frame->module = intern_span(p.object);
		frame->flags |= FRAME_USER;
	}
}

/* Demangled names hold spaces, but also what a sentence does not. */
static bool may_be_name(struct span text)
{
	return !is_digit(*text.ptr) &&
	       (!span_chr(text, ' ') || span_chr(text, '(') || span_find(text, "::") ||
		span_chr(text, '<') || span_find(text, ":*") || span_find(text, ":~"));
}

enum bpftrace_shape bpftrace_shape(struct span line)
{
	struct pieces p = split_frame(line);
	u64 address;

	if (ends_with_offset(p.symbol) ? may_be_name(p.symbol) : p.inlined && !p.address)
		return SHAPE_NAMED;
	if (p.address && (span_empty(p.symbol) || p.inlined ||
			  (span_starts(p.symbol, "0x") && span_to_hex(p.symbol, &address))))
		return SHAPE_ADDRESS;
	return span_is(line, "0x0") || span_is(line, "0") ? SHAPE_ADDRESS : SHAPE_OTHER;
}
