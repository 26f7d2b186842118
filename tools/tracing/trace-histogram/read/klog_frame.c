// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "read/klog_frame.h"

/* Take "[<ADDRESS>]", or PowerPC's "[STACK] [ADDRESS]". Returns 0 if there is none. */
static u64 eat_addresses(struct span *line)
{
	u64 address = 0;

	while (span_first(*line) == '[' && span_chr(*line, ']')) {
		struct span word = span_between(line->ptr + 1, span_chr(*line, ']'));

		*line = span_trim(span_between(word.end + 1, line->end));
		span_eat(&word, "<");
		span_eat_hex(&word, &address);
	}
	return address;
}

bool klog_parse_frame(struct span line, struct frame *frame, bool *reliable)
{
	struct span word, module;
	u64 address;

	span_eat(&line, "(");
	address = eat_addresses(&line);
	*reliable = !span_eat(&line, "? ") && !span_ends(line, "(unreliable)");
	word = span_token(&line);
	span_eat_blanks(&line);
	if (span_ends(line, "[inline]") && span_all(word, is_symbol)) {
		*frame = (struct frame){ .name = intern_span(word), .flags = FRAME_INLINED };
		return true;
	}
	if (span_starts(word, "0x") && span_empty(line) && span_to_hex(word, &address)) {
		*frame = (struct frame){ .address = address };
		return true;
	}
	span_chop(&word, ")");
	if (!span_find(word, "/0x") && !(span_first(line) == '(' && span_chr(line, ':')))
		return false;
	frame_parse(word, frame);
	if (!frame->name || !span_all(span_of(frame->name), is_symbol))
		return false;
	frame->address = address;
	if (span_eat(&line, "[")) {
		module = span_take(&line, is_word);
		frame->module = intern_span(module);
	}
	return true;
}

static bool parse_call_side(struct span text, struct frame *frame)
{
	u64 address = eat_addresses(&text);
	const char *source;

	if (span_eat(&text, "(") && !span_chop(&text, ")"))
		return false;
	/* decode_stacktrace.sh adds "(file.c:12)". */
	source = span_find(text, " (");
	frame_parse(span_between(text.ptr, source ?: text.end), frame);
	frame->address = frame->address ?: address;
	if (frame->name)
		return span_all(span_of(frame->name), is_symbol);
	return !span_empty(text) || address;
}

bool klog_parse_call(struct span line, struct frame *callee, struct frame *caller)
{
	const char *from = span_find(line, " from ");
	struct span rest;

	if (!from)
		return false;
	rest = span_between(from + strlen(" from "), line.end);
	line.end = from;
	span_eat(&line, "Function entered at ");
	/* "recovered from error" is a message. */
	return parse_call_side(line, callee) && parse_call_side(rest, caller) &&
	       (caller->size || !caller->name || caller->address || span_last(rest) == ')');
}

/* x86 has the code segment before the address. Its lowest bits are 3 in user space. */
static bool eat_kernel_segment(struct span *line)
{
	u64 segment;

	return span_eat_hex(line, &segment) && !(segment & 3) && span_eat(line, ":");
}

bool klog_parse_ip(struct span line, struct frame *frame)
{
	bool reliable;

	if (span_eat(&line, "RIP: "))
		return eat_kernel_segment(&line) && klog_parse_frame(line, frame, &reliable);
	return (span_eat(&line, "EIP: ") || span_eat(&line, "EIP is at ") ||
		span_eat(&line, "PC is at ") || span_eat(&line, "NIP ")) &&
	       klog_parse_frame(line, frame, &reliable) && frame->name;
}

bool klog_is_dump(struct span line)
{
	struct span name;

	if (span_starts(line, "Exception stack("))
		return true;
	name = span_take(&line, is_word);
	if (span_len(name) < 2 || span_len(name) > 6 || !span_eat(&line, ":"))
		return false;
	/* Arm has "r7:c0a01f00", and "5fa0: 00000000 ..." for the stack. */
	return *name.ptr == 'R' || *name.ptr == 'E' || span_is(name, "Code") ||
	       (*name.ptr == 'r' && is_digit(name.ptr[1])) ||
	       (span_len(name) == 4 && span_all(name, is_hex));
}
