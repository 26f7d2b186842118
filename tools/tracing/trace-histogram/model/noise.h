/* SPDX-License-Identifier: GPL-2.0 */
/* Frames that are no part of a call path. */
#ifndef MODEL_NOISE_H
#define MODEL_NOISE_H

#include "model/frame.h"

/* The callpath tracer ends a stack that it cut with this symbol. */
#define CUT_MARKER	"__stack_truncated"

/* Does the function belong to ftrace, perf, kprobes or BPF, on its way to take a stack? */
bool name_is_tracer(const char *name);
/* Is it padding in a stack of fixed size? "0", "??", "7fffffff". */
bool name_is_filler(const char *name);
/* Either of them, or a frame with no name at such an address. */
bool frame_is_noise(const struct frame *frame);
/* Is it the entry point of an interrupt or an exception, on x86 or arm64? */
bool name_is_interrupt_entry(const char *name);
/* Is this where the kernel is entered, or where a kernel thread starts? */
bool name_is_kernel_root(const char *name);

#endif /* MODEL_NOISE_H */
