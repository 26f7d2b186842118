// SPDX-License-Identifier: GPL-2.0
#include "write/json_buffer.h"

void json_put_frame(struct buffer *buf, const struct frame *frame, enum json_style style)
{
	typeof(json_put_hex) *put_number = style == JSON_REPORT ? json_put_hex : json_put_unsigned;
	const char *name = frame->name ?: style == JSON_REPORT ? frame->label : NULL;

	buffer_char(buf, '{');
	json_put_string(buf, "name", name);
	json_put_flag(buf, "unnamed", name != frame->name);
	json_put_string(buf, "module", frame->module);
	if (frame->flags & FRAME_HAS_OFFSET)
		put_number(buf, "offset", frame->offset);
	if (frame->size)
		put_number(buf, "size", frame->size);
	if (frame->flags & FRAME_HAS_IMAGE_OFFSET)
		put_number(buf, "image_offset", frame->image_offset);
	if (frame->address || (style == JSON_EVENT && !name && !frame->module))
		json_put_hex(buf, "address", frame->address);
	json_put_string(buf, "file", frame->file);
	if (frame->line || (style == JSON_REPORT && frame->file))
		json_put_unsigned(buf, "line", frame->line);
	json_put_flag(buf, "user", frame->flags & FRAME_USER);
	json_put_flag(buf, "inlined", frame->flags & FRAME_INLINED);
	buffer_char(buf, '}');
}
