/* SPDX-License-Identifier: GPL-2.0 */
#ifndef HOST_CGROUPS_H
#define HOST_CGROUPS_H

#include "base/list.h"

/*
 * Add a descriptor to @fds for each of @paths that no other contains, so that no
 * task is in two of them. Returns 0, or prints why not and returns -errno.
 */
int cgroups_open(const struct str_list *paths, struct int_list *fds);

#endif /* HOST_CGROUPS_H */
