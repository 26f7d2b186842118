// SPDX-License-Identifier: GPL-2.0
/*
 * The functions that the name "kmalloc" stands for in ftrace's filters.
 */
#include <linux/callpath_alias.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "compat.h"

/* None of these calls another, so one kmalloc() is one call of one of them. */
static const char * const kmalloc_entry_points[] = { KMALLOC_ENTRY_POINTS };

bool ftrace_alias_covers(const char *function)
{
	return match_string(kmalloc_entry_points, ARRAY_SIZE(kmalloc_entry_points),
			    function) >= 0;
}
