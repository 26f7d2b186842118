/* SPDX-License-Identifier: GPL-2.0 */
/* JSON with no blanks, appended to a buffer that already holds the opening "{" or "[". */
#ifndef WRITE_JSON_BUFFER_H
#define WRITE_JSON_BUFFER_H

#include "base/buffer.h"
#include "model/frame.h"

/* Start a member or an element, with a comma unless it is the first. */
static inline void json_next(struct buffer *buf)
{
	char last = buf->data[buf->len - 1];

	if (last != '{' && last != '[')
		buffer_char(buf, ',');
}

/* @key needs no escapes: it is ours, or a C identifier. */
static inline void json_begin(struct buffer *buf, const char *key, const char *opening)
{
	json_next(buf);
	buffer_char(buf, '"');
	buffer_str(buf, key);
	buffer_str(buf, "\":");
	buffer_str(buf, opening);
}

static inline void json_put_string(struct buffer *buf, const char *key, const char *value)
{
	if (!value)
		return;
	json_begin(buf, key, "");
	buffer_json(buf, value);
}

static inline void json_put_unsigned(struct buffer *buf, const char *key, u64 value)
{
	json_begin(buf, key, "");
	buffer_unsigned(buf, value);
}

static inline void json_put_signed(struct buffer *buf, const char *key, s64 value)
{
	json_begin(buf, key, "");
	buffer_signed(buf, value);
}

/* As a string, since most readers of JSON keep only 53 bits of a number. */
static inline void json_put_hex(struct buffer *buf, const char *key, u64 value)
{
	json_begin(buf, key, "\"");
	buffer_hex(buf, value);
	buffer_char(buf, '"');
}

static inline void json_put_flag(struct buffer *buf, const char *key, bool value)
{
	if (value)
		json_begin(buf, key, "true");
}

/* A report has offsets as hex strings, and a name for every frame. An event has neither. */
enum json_style {
	JSON_REPORT,
	JSON_EVENT,
};

void json_put_frame(struct buffer *buf, const struct frame *frame, enum json_style style);

#endif /* WRITE_JSON_BUFFER_H */
