/* SPDX-License-Identifier: GPL-2.0 */
/* Frames that are no part of a call path. */
#ifndef MODEL_NOISE_H
#define MODEL_NOISE_H

#include "model/frame.h"

/* The kernel ends a stack that it cut with this address. */
#define CUT_MARKER	(~1ULL)

static inline bool is_cut_marker(u64 address)
{
	return address == CUT_MARKER || address == (u32)CUT_MARKER;
}

/* Does the function belong to ftrace, perf, kprobes or BPF, on its way to take a stack? */
bool name_is_tracer(const char *name);
/* What pads a stack of fixed size: "0", "??", "7fffffff". */
bool name_is_filler(const char *name);
/* Either of them, or a frame with no name at such an address. */
bool frame_is_noise(const struct frame *frame);

#endif /* MODEL_NOISE_H */
