/* SPDX-License-Identifier: GPL-2.0 */
/* Where DWARF says that a variable is, in the words of a kprobe. */
#ifndef PARAMS_LOCATION_H
#define PARAMS_LOCATION_H

#include <elfutils/libdw.h>

#include "base/util.h"

#define MAX_LOCATION	48

struct place {
	Dwarf_Addr pc;
	Dwarf_Die *function;	/* the real function around it; NULL if it has no frame yet */
	Dwarf_CFI *cfi;		/* may be NULL */
};

/* Returns @buf, which holds "%di", "+8(%sp)" or "\64", or NULL if a kprobe cannot get it. */
const char *location_of(Dwarf_Die *variable, const struct place *place, char buf[MAX_LOCATION]);

#endif /* PARAMS_LOCATION_H */
