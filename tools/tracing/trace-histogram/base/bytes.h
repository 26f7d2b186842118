/* SPDX-License-Identifier: GPL-2.0 */
/* Taking binary data, in this machine's byte order, off the front of a span. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include "base/span.h"

/* Takes what is left, if that is less. */
static inline struct span bytes_take(struct span *from, u64 size)
{
	const char *start = from->ptr;

	from->ptr += min_t(u64, size, span_len(*from));
	return span_between(start, from->ptr);
}

/* Returns false, with @to as it was, if too little is left. */
static inline bool bytes_copy(struct span *from, void *to, size_t size)
{
	struct span bytes = bytes_take(from, size);

	if (span_len(bytes) == size)
		memcpy(to, bytes.ptr, size);
	return span_len(bytes) == size;
}

/* These two give 0 then. */
static inline u32 bytes_u32(struct span *from)
{
	u32 value = 0;

	bytes_copy(from, &value, sizeof(value));
	return value;
}

static inline u64 bytes_u64(struct span *from)
{
	u64 value = 0;

	bytes_copy(from, &value, sizeof(value));
	return value;
}

/* Take the text up to @end, and @end itself. */
static inline struct span bytes_until(struct span *from, char end)
{
	struct span text = span_between(from->ptr, span_chr(*from, end) ?: from->end);

	bytes_take(from, span_len(text) + 1);
	return text;
}

#endif /* BASE_BYTES_H */
