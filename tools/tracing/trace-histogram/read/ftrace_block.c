// SPDX-License-Identifier: GPL-2.0
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "read/ftrace_block.h"

/* find_line() reads this far past the window, plus 34 bytes. The input has 64 to spare. */
#define MAX_ARROW_COLUMN	24

#ifdef __SSE2__
static inline __m128i bytes_equal(const char *p, char c)
{
	return _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)p), _mm_set1_epi8(c));
}

static inline u32 line_ends(const char *p, size_t column, bool arrow)
{
	__m128i before_arrow = bytes_equal(p + column + 2, '>'), newline = bytes_equal(p, '\n');

	return _mm_movemask_epi8(arrow ? _mm_and_si128(before_arrow, newline) :
				 _mm_andnot_si128(before_arrow, newline));
}

/* The first line after the one at @p that has "=>" at @column; or, if !@arrow, that has not. */
static inline const char *find_line(const char *p, const char *end, size_t column, bool arrow)
{
	for (; p < end; p += 2 * sizeof(__m128i)) {
		u32 found = line_ends(p, column, arrow) |
			    line_ends(p + sizeof(__m128i), column, arrow) << sizeof(__m128i);

		if (found)
			return min(p + __builtin_ctz(found) + 1, end);
	}
	return end;
}
#else
static const char *find_line(const char *p, const char *end, size_t column, bool arrow)
{
	while (p < end) {
		p = (const char *)memchr(p, '\n', end - p) + 1;
		if ((p[column + 1] == '>') == arrow)
			break;
	}
	return p;
}
#endif

/* The block at @start. It is empty if it reaches @end, as more of it may be unread. */
static struct block block_at(const struct blocks *blocks, const char *start, const char *end)
{
	struct block block = { span_between(start, find_line(start, end, blocks->column, false)) };

	if (block.text.end == end)
		block.text.ptr = end;
	block.hash = hash_bytes(block.text.ptr, span_len(block.text));
	return block;
}

static struct block block_after(const struct blocks *blocks, const struct block *last,
				const char *end)
{
	return block_at(blocks, find_line(last->text.end, end, blocks->column, true), end);
}

static bool blocks_restart(struct blocks *blocks, const struct input *in)
{
	const char *start = in->window.ptr;

	for (blocks->column = 0; start[blocks->column] != '='; blocks->column++) {
		if (start[blocks->column] == '\n' || blocks->column == MAX_ARROW_COLUMN)
			return false;
	}
	blocks->bytes = in->bytes;
	blocks->ahead[0] = block_at(blocks, start, in->window.end);
	blocks->ahead[1] = block_after(blocks, &blocks->ahead[0], in->window.end);
	return true;
}

bool blocks_next(struct blocks *blocks, const struct input *in, struct block *block)
{
	struct block *ahead = blocks->ahead;

	if (span_empty(in->window))
		return false;
	if ((ahead[0].text.ptr != in->window.ptr || blocks->bytes != in->bytes) &&
	    !blocks_restart(blocks, in))
		return false;
	*block = ahead[0];
	ahead[0] = ahead[1];
	cache_prefetch_entry(&blocks->cache, ahead[0].hash, span_len(ahead[0].text));
	ahead[1] = block_after(blocks, &ahead[0], in->window.end);
	cache_prefetch_slot(&blocks->cache, ahead[1].hash);
	return !span_empty(block->text);
}
