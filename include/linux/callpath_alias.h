/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A name that ftrace's filters take for several functions, and that none has.
 */
#ifndef _LINUX_CALLPATH_ALIAS_H
#define _LINUX_CALLPATH_ALIAS_H

#include <linux/types.h>

#define FTRACE_ALIAS		IS_ENABLED(CONFIG_CALLPATH_KMALLOC_ALIAS)
#define FTRACE_ALIAS_NAME	"kmalloc"

bool ftrace_alias_covers(const char *function);

#endif /* _LINUX_CALLPATH_ALIAS_H */
