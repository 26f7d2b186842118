// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "model/noise.h"
#include "read/perf_frame.h"

#define MAX_IMAGE_SIZE	(1ULL << 32)
#define LOWEST_MAPPING	0x10000

bool perf_chop_object(struct span *text, struct span *object)
{
	const char *open = text->end;
	int nesting = 0;

	if (span_last(*text) != ')')
		return false;
	do {
		open--;
		nesting += (*open == ')') - (*open == '(');
	} while (nesting && open > text->ptr);
	if (nesting || (open > text->ptr && !is_blank(open[-1]))) {
		open = span_find(*text, " (/");
		if (!open)
			return false;
		open++;
	}
	*object = span_between(open + 1, text->end - 1);
	text->end = open;
	span_chop_blanks(text);
	return true;
}

static bool is_module_char(char c)
{
	return is_word(c) || c == '-';
}

static void set_object(struct frame *frame, struct span object)
{
	struct span base = span_between(span_rchr(object, '/') ?: object.ptr, object.end);
	bool kernel_address = frame->address >> 63;
	const char *suffix;

	span_eat(&base, "/");
	suffix = span_find(base, ".ko");
	if (span_is(object, "inlined")) {
		frame->flags |= FRAME_INLINED;
	} else if (span_empty(object) || span_is(object, "[unknown]")) {
		if (!kernel_address && frame->address >> 32)
			frame->flags |= FRAME_USER;
	} else if (span_starts(object, "[kernel") || span_starts(object, "[guest") ||
		   span_starts(base, "vmlinu")) {
		return;
	} else if (suffix && (suffix + 3 == base.end || suffix[3] == '.')) {
		frame->module = intern_unescaped(span_between(base.ptr, suffix));
	} else if (!span_starts(object, "[vdso") && !span_is(object, "[vsyscall]") &&
		   (kernel_address || !frame->address) && span_eat(&object, "[")) {
		frame->module = intern_unescaped(span_take(&object, is_module_char));
	} else {
		frame->module = intern_unescaped(object);
		if (!kernel_address || *object.ptr == '[')
			frame->flags |= FRAME_USER;
	}
}

static bool chop_hex_offset(struct span *text, u64 *offset)
{
	struct span rest = *text;
	struct span digits = span_take_last(&rest, is_hex);

	if (!span_chop(&rest, "+0x") || span_empty(rest) || !span_to_hex(digits, offset))
		return false;
	*text = rest;
	return true;
}

const struct frame *perf_frame(const struct loader *ldr, u64 address, struct span symbol,
			       struct span object, bool in_chain)
{
	struct frame frame = { .address = address };
	struct span inner;

	if (span_chop(&symbol, " (inlined)"))
		frame.flags |= FRAME_INLINED;
	if (chop_hex_offset(&symbol, &frame.offset))
		frame.flags |= FRAME_HAS_OFFSET;
	if (chop_hex_offset(&object, &frame.image_offset))
		frame.flags |= FRAME_HAS_IMAGE_OFFSET;

	/* perf trace prints "[0x7f12]" for a frame that it cannot name. */
	inner = symbol;
	if (span_eat(&inner, "["))
		span_chop(&inner, "]");
	if (!span_empty(symbol) && !span_is(symbol, "[unknown]") &&
	    !((span_starts(inner, "0x") || span_is(inner, "0")) &&
	      span_to_hex(inner, &frame.address)))
		frame.name = intern_unescaped(symbol);
	set_object(&frame, object);
	/* In a call chain perf prints offsets in the file; old versions print addresses. */
	if (!frame.name && frame.address && frame.module && (frame.flags & FRAME_USER) &&
	    !(frame.flags & FRAME_HAS_IMAGE_OFFSET) &&
	    frame.address < (in_chain ? MAX_IMAGE_SIZE : LOWEST_MAPPING)) {
		frame.image_offset = frame.address;
		frame.address = 0;
		frame.flags |= FRAME_HAS_IMAGE_OFFSET;
	}
	if (frame_is_noise(&frame))
		return NULL;
	return ldr->load->names_only ? frame_without_site(&frame) : frame_get(&frame);
}

void perf_add(struct loader *ldr, struct hit *hit)
{
	const struct frame **frames = ldr->frames;

	for (u32 i = 0; i < ldr->depth; i++) {
		if (!(frames[i]->flags & FRAME_USER))
			continue;
		for (u32 j = i; j-- && (frames[j]->flags & FRAME_INLINED);)
			frames[j] = frame_with(frames[j], FRAME_USER);
		for (; i < ldr->depth; i++) {
			if (!(frames[i]->flags & FRAME_USER) && !(frames[i]->address >> 63))
				frames[i] = frame_with(frames[i], FRAME_USER);
		}
	}
	loader_add(ldr, hit);
}
