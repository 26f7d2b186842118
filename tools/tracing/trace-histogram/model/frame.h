/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One place in the code. Frames are interned for the whole process: equal
 * frames are one pointer, which stays valid whatever becomes of any model.
 * Look a frame up once per address, not once per hit.
 */
#ifndef MODEL_FRAME_H
#define MODEL_FRAME_H

#include "base/span.h"

enum frame_flag {
	FRAME_USER		= BIT(0),	/* known to be in user space */
	FRAME_INLINED		= BIT(1),
	FRAME_HAS_OFFSET	= BIT(2),	/* @offset is valid, even if 0 */
	FRAME_HAS_IMAGE_OFFSET	= BIT(3),	/* likewise @image_offset */
};

/* Leave what is not known zero. */
struct frame {
	const char *name;	/* the function */
	const char *module;	/* kernel module, or path of the mapped file; NULL for vmlinux */
	const char *file;	/* source file; if set, each line is a frame of its own */
	u64 address;
	u64 offset;		/* from the start of the function */
	u64 size;		/* of the function; with these two, even one with no name merges */
	u64 image_offset;	/* from the start of the mapped file */
	u32 line;
	u32 sympos;		/* which of this name and module the function is, from 1 */
	u32 flags;

	/* Filled in by frame_get(). The strings are interned. */
	const char *label;	/* what frames merge by: "name", "name at f.c:7", "[lib.so+0x1c]" */
	const char *site;	/* the same under --offsets: "name+0x35/0x120 [ext4]" */
	u32 id;			/* from 0 to frame_count() - 1, for side tables */
};

/* The interned frame like @like, whose strings are copied and may be temporary. */
const struct frame *frame_get(const struct frame *like);
const struct frame *frame_named(const char *name);
/* @frame with @flags added. */
const struct frame *frame_with(const struct frame *frame, u32 flags);
/* A named @frame without its address and offsets, each of which would make a path of its own. */
const struct frame *frame_without_site(const struct frame *frame);
/* The frame that has only what @a and @b, of the same label, agree on. */
const struct frame *frame_common(const struct frame *a, const struct frame *b);
u32 frame_count(void);

/* The one frame of a hit that has no other. */
#define FRAME_NO_STACK	"[no stack]"

/*
 * Parse a frame as the kernel and the text report print it:
 *   name[+0xOFF[/0xSIZE]][ [module]][ <ADDRESS>][ at FILE:LINE][ (inlined)]
 *   0xADDRESS, <ADDRESS>
 * Any other text is a name. \xNN is decoded. The strings of @frame are interned.
 */
void frame_parse(struct span text, struct frame *frame);

/* Frees them all; for tests. */
void frame_release_all(void);

#endif /* MODEL_FRAME_H */
