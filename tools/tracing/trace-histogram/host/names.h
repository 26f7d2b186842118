/* SPDX-License-Identifier: GPL-2.0 */
/* How the compiler and the kernel's macros rename functions. Nothing here needs a kernel. */
#ifndef HOST_NAMES_H
#define HOST_NAMES_H

#include "model/spellings.h"

/* False for what no call enters: "foo.cold", "__pfx_foo". */
bool symbol_is_entry(struct span symbol);
/* Is it the rest of a function whose beginning was split off? */
bool symbol_is_part(struct span symbol);

/* The few names nearest to a mistyped one. Start with only @wanted set. */
#define MAX_NEAR	5

struct near_names {
	const char *wanted;
	const char *names[MAX_NEAR];
	unsigned int distances[MAX_NEAR];
	unsigned int nr;
};

void near_names_offer(struct near_names *near, struct span name);
/* "; did you mean a, b or c?", or "". Interned. */
const char *near_names_text(const struct near_names *near);

/* Is a number of this name likely to be an address or a set of bits? */
bool name_suggests_hex(const char *name);
bool is_glob(const char *pattern);

#endif /* HOST_NAMES_H */
