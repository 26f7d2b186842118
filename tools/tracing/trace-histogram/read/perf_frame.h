/* SPDX-License-Identifier: GPL-2.0 */
/* Frames as perf prints them: "[ADDRESS] name[+0xOFF] (object)". */
#ifndef READ_PERF_FRAME_H
#define READ_PERF_FRAME_H

#include "read/reader.h"

/* Take " (object)" off the end of @text. The object's path may hold spaces and parentheses. */
bool perf_chop_object(struct span *text, struct span *object);
/* Returns NULL for a filler or a tracer's frame. @object may be empty, and @address 0. */
const struct frame *perf_frame(const struct loader *ldr, u64 address, struct span symbol,
			       struct span object, bool in_chain);
/* Like loader_add(), but first mark the user frames that have no object to show it. */
void perf_add(struct loader *ldr, struct hit *hit);

#endif /* READ_PERF_FRAME_H */
