/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Everything that depends on the version of Linux.
 */
#ifndef _CALLPATH_COMPAT_H
#define _CALLPATH_COMPAT_H

#define KMALLOC_ENTRY_POINTS			\
	"__kmalloc_noprof",			\
	"__kmalloc_node_noprof",		\
	"__kmalloc_node_track_caller_noprof",	\
	"__kmalloc_cache_noprof",		\
	"__kmalloc_cache_node_noprof",		\
	"__kmalloc_large_noprof",		\
	"__kmalloc_large_node_noprof"

#ifdef CONFIG_CALLPATH_ORC
#include <asm/orc_types.h>

static inline bool orc_entry_ends(const struct orc_entry *orc)
{
	return orc->type == ORC_TYPE_UNDEFINED || orc->type == ORC_TYPE_END_OF_STACK;
}

static inline bool orc_entry_signal(const struct orc_entry *orc)
{
	return orc->signal;
}
#endif

#endif /* _CALLPATH_COMPAT_H */
