// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "base/intern.h"
#include "read/json_value.h"

json_t *json_parse(struct span text, size_t flags, json_error_t *error)
{
	/* When an allocation fails in a long string, jansson tries again for each byte. */
	json_set_alloc_funcs(xmalloc, free);
	return json_loadb(text.ptr, span_len(text), flags, error);
}

const char *member_string(const json_t *object, const char *key)
{
	const char *str = json_string_value(json_object_get(object, key));

	return str ? intern_unescaped(span_of(str)) : NULL;
}

/* jq writes a large count as a real. */
bool member_number(const json_t *object, const char *key, u64 *number)
{
	const json_t *value = json_object_get(object, key);

	if (json_is_string(value))
		return span_to_hex(span_of(json_string_value(value)), number);
	if (!json_is_number(value) || json_number_value(value) < 0 ||
	    json_number_value(value) > 0x1p63)
		return false;
	*number = json_is_integer(value) ? (u64)json_integer_value(value) :
		  (u64)json_real_value(value);
	return true;
}

int member_id(const json_t *object, const char *key)
{
	u64 id;

	return member_number(object, key, &id) && id <= INT_MAX ? (int)id : -1;
}

bool member_flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

const struct frame *json_to_frame(const json_t *object)
{
	struct frame frame = {
		.name = member_flag(object, "unnamed") ? NULL : member_string(object, "name"),
		.module = member_string(object, "module"),
		.file = member_string(object, "file"),
		.line = max(member_id(object, "line"), 0),
	};

	member_number(object, "address", &frame.address);
	member_number(object, "size", &frame.size);
	if (member_number(object, "offset", &frame.offset))
		frame.flags |= FRAME_HAS_OFFSET;
	if (member_number(object, "image_offset", &frame.image_offset))
		frame.flags |= FRAME_HAS_IMAGE_OFFSET;
	if (member_flag(object, "user"))
		frame.flags |= FRAME_USER;
	if (member_flag(object, "inlined"))
		frame.flags |= FRAME_INLINED;
	return frame_get(&frame);
}
