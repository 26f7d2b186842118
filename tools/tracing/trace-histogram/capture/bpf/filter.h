/* SPDX-License-Identifier: GPL-2.0 */
/* From a --filter on integer fields to the terms that the program evaluates. */
#ifndef CAPTURE_BPF_FILTER_H
#define CAPTURE_BPF_FILTER_H

#include "base/span.h"
#include "capture/bpf/shared.h"

/* Sets @field and returns true if @name is an integer that the program can read. */
typedef bool (*field_finder)(struct span name, struct field *field, const void *data);

/* Fill in the terms of @slot. Returns false if @text is no such filter, or is too long. */
bool filter_compile(struct slot *slot, const char *text, field_finder find, const void *data);

#endif /* CAPTURE_BPF_FILTER_H */
