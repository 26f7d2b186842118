/* SPDX-License-Identifier: GPL-2.0 */
/*
 * In ftrace's filters, the name "kmalloc" stands for several functions.
 */
#ifndef _LINUX_CALLPATH_ALIAS_H
#define _LINUX_CALLPATH_ALIAS_H

#include <linux/string.h>

#define FTRACE_ALIAS_NAME	"kmalloc"

/* The number of lines that it adds at the end of available_filter_functions. */
#define FTRACE_ALIAS_LINES	(IS_ENABLED(CONFIG_CALLPATH_KMALLOC_ALIAS) ? 2 : 0)

extern const char * const ftrace_alias_lines[];

bool ftrace_alias_covers(const char *function);
bool ftrace_alias_resolve(char *word, long line, bool *globbed);

static inline bool ftrace_is_alias(const char *name)
{
	return FTRACE_ALIAS_LINES && name && !strcmp(name, FTRACE_ALIAS_NAME);
}

#endif /* _LINUX_CALLPATH_ALIAS_H */
