// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "model/folded.h"

bool folded_is_prose(struct span stack)
{
	bool is_code = false;
	int blanks = 0;

	if (span_first(stack) == '#' || span_starts(stack, "$ ") || span_starts(stack, "% "))
		return true;
	for (const char *p = stack.ptr; p < stack.end; p++) {
		char next = p + 1 < stack.end ? p[1] : '\0';

		if (*p == ';' && next != ' ')
			return false;
		if ((*p == '$' || *p == '#') && next == ' ')
			return true;
		blanks += is_blank(*p);
		is_code |= (*p == ':' && next == ':') || (is_word(*p) && next == '(') ||
			   (*p == '+' && next == '0');
	}
	return blanks && !is_code && (blanks > 1 || span_last(stack) == ':');
}

char folded_parse_frame(struct span text, struct frame *frame)
{
	char mark = 0;

	if (span_len(text) > 4 && span_last(text) == ']' && text.end[-4] == '_' &&
	    text.end[-3] == '[' && text.end[-2] && strchr("kijw", text.end[-2])) {
		mark = text.end[-2];
		text.end -= 4;
	}
	/* A name may be any text, so parse it only if it shows an offset or an address. */
	if (span_find(text, "+0x") || span_starts(text, "0x") || span_last(text) == '>')
		frame_parse(text, frame);
	else
		*frame = (struct frame){ .name = span_empty(text) ? NULL : intern_unescaped(text) };
	if (mark == 'i')
		frame->flags |= FRAME_INLINED;
	return mark;
}
