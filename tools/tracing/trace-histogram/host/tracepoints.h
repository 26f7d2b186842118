/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's tracepoints, by name. */
#ifndef HOST_TRACEPOINTS_H
#define HOST_TRACEPOINTS_H

#include "base/list.h"

/*
 * Append what @pattern matches, as interned "system:event". It is "system:event",
 * "system/event" or "event", with globs. Returns 0 even if nothing matches.
 */
int tracepoints_match(const char *pattern, struct str_list *names);
/* Print that nothing matches, and offer similar names. Returns -ENOENT. */
int tracepoints_explain(const char *pattern);

bool tracepoint_exists(const char *system, const char *event);
/* Is it a kprobe, a synthetic event or the like, which someone has defined? */
bool tracepoint_is_dynamic(const char *system, const char *event);

#endif /* HOST_TRACEPOINTS_H */
