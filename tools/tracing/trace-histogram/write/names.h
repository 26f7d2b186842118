/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers for interned strings, in order of first use. Zeroed, it is empty. */
#ifndef WRITE_NAMES_H
#define WRITE_NAMES_H

#include "base/arena.h"
#include "base/hash.h"

struct names {
	const char **list;
	size_t nr;
	size_t capacity;
	struct hash_table table;
	struct arena arena;
};

size_t names_index(struct names *names, const char *name);
void names_release(struct names *names);

#endif /* WRITE_NAMES_H */
