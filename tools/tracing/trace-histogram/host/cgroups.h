/* SPDX-License-Identifier: GPL-2.0 */
#ifndef HOST_CGROUPS_H
#define HOST_CGROUPS_H

#include "base/list.h"

/*
 * Add a descriptor to @fds for each of @paths that no other contains, so that no
 * task is in two of them. Returns 0, or prints why not and returns -errno.
 */
int cgroups_open(const struct str_list *paths, struct int_list *fds);

/*
 * perf knows a task's cgroup by an id. Its path is that in the hierarchy with the
 * perf_event controller, as /proc/PID/cgroup shows it.
 */
/* Learn those that exist now. Returns the folder of one that is not the root, or NULL. */
const char *cgroups_scan(void);
void cgroups_learn(u64 id, const char *path);
/* Interned. One that went before it could be named is "id:N". */
const char *cgroup_path(u64 id);

#endif /* HOST_CGROUPS_H */
