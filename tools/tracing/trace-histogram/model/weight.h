/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which field of an event --weight sums. It is the one that the user named, except
 * that "bytes" stands for whichever field an allocator's event has its size in.
 */
#ifndef MODEL_WEIGHT_H
#define MODEL_WEIGHT_H

#include "model/measures.h"

#define WEIGHT_BYTES	"bytes"

enum weight_scale {
	WEIGHT_PLAIN,
	WEIGHT_PAGES,
	WEIGHT_ORDER,		/* 2^N pages */
};

struct weight_field {
	const char *name;
	enum weight_scale scale;
};

/* The @index-th field to try for @weight, which may be NULL. After the last, it has no name. */
struct weight_field weight_field(const char *weight, u32 index);

#define for_each_weight_field(field, weight) \
	for (u32 __i = 0; (field = weight_field(weight, __i)).name; __i++)

/* What a hit weighs if its field has @value. A @page_size of 0 is this machine's. */
u64 weight_of(enum weight_scale scale, u64 value, u32 page_size);

static inline bool weight_is_bytes(const char *weight)
{
	return weight && !strcmp(weight, WEIGHT_BYTES);
}

/* Are values of @measure what @weight asks for? */
static inline bool measure_serves(const struct measure *measure, const char *weight)
{
	return !strcmp(measure->name, weight) ||
	       (weight_is_bytes(weight) && measure->unit && !strcmp(measure->unit, UNIT_BYTES));
}

#endif /* MODEL_WEIGHT_H */
