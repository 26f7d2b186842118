/* SPDX-License-Identifier: GPL-2.0 */
/* C++ and Rust names as they stand in the source. */
#ifndef SYMBOLS_DEMANGLE_H
#define SYMBOLS_DEMANGLE_H

#include "base/util.h"

static inline bool is_mangled(const char *name)
{
	return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

/* Interned. Any other name comes back as it is. */
const char *demangle(const char *name);
/* Was a name left mangled because the build lacks libiberty? */
bool demangle_was_missed(void);

#endif /* SYMBOLS_DEMANGLE_H */
