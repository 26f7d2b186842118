/* SPDX-License-Identifier: GPL-2.0 */
/* Where the user says that the names for a recording are. Zeroed, these are the defaults. */
#ifndef SYMBOLS_PLACES_H
#define SYMBOLS_PLACES_H

#include "base/list.h"

struct symbol_places {
	const char *symfs;		/* a copy of the recorded machine's files */
	const char *cache;		/* in place of ~/.debug */
	const char *kallsyms;
	const char *vmlinux;
	struct str_list debug_dirs;
};

#endif /* SYMBOLS_PLACES_H */
