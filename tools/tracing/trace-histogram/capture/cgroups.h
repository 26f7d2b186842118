/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CAPTURE_CGROUPS_H
#define CAPTURE_CGROUPS_H

#include "capture/options.h"

/*
 * Add a descriptor to @fds for each of @paths that no other contains, so that no
 * task is in two of them. Returns 0, or prints why not and returns -errno.
 */
int cgroups_open(const struct str_list *paths, struct int_list *fds);

#endif /* CAPTURE_CGROUPS_H */
