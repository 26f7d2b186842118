/* SPDX-License-Identifier: GPL-2.0 */
/* Parameters, written as the fetch arguments of a kprobe: " size=$arg1:u64 flags=$arg2:x32". */
#ifndef PARAMS_FETCH_H
#define PARAMS_FETCH_H

#include "base/util.h"

#define MAX_FETCH_TEXT	1024

enum value_kind {
	VALUE_UNKNOWN,
	VALUE_SIGNED,
	VALUE_UNSIGNED,
	VALUE_POINTER,
	VALUE_AGGREGATE,	/* a struct or a union */
};

struct value_type {
	enum value_kind kind;
	u64 size;
	const char *alias;	/* the outermost typedef, or NULL */
};

/* A zeroed one is empty. */
struct fetch {
	char text[MAX_FETCH_TEXT];
	size_t len;
	unsigned int missing;	/* parameters that cannot be fetched */

	/* Private: how far the calling convention has got. */
	unsigned int slot;
	bool lost;
};

/* Add a parameter that is at @where ("%di", "+8(%sp)"), or at no known place if NULL. */
void fetch_add(struct fetch *fetch, const char *name, const struct value_type *type,
	       const char *where);

/* At a function's entry: give what it returns, then each parameter in turn. */
void fetch_begin_call(struct fetch *fetch, const struct value_type *result);
void fetch_add_next(struct fetch *fetch, const char *name, const struct value_type *type);

/* Where the parameter @name is, as fetch_add() was told; NULL if it is not fetched. Interned. */
const char *fetch_place(const struct fetch *fetch, const char *name);
/* Add the text that starts at the memory @where ("+0($arg1)"). */
void fetch_add_string(struct fetch *fetch, const char *name, const char *where);

#endif /* PARAMS_FETCH_H */
