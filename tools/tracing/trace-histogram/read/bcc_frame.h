/* SPDX-License-Identifier: GPL-2.0 */
/* Frames as the tools of bcc print them, in Python or in C. */
#ifndef READ_BCC_FRAME_H
#define READ_BCC_FRAME_H

#include "model/frame.h"

/* Python 3 prints bytes as b'name'. */
static inline struct span bcc_unquote(struct span text)
{
	if (span_len(text) > 2 && span_last(text) == '\'' && span_eat(&text, "b'"))
		text.end--;
	return text;
}

/*
 * Parse "[#INDEX] [ADDRESS] name[+0xOFFSET] [[MODULE] | (FILE+0xOFFSET)]".
 * Any other text is a name. The strings of @frame are interned.
 */
void bcc_parse_frame(struct span line, struct frame *frame);

#endif /* READ_BCC_FRAME_H */
