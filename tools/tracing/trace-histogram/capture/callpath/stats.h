/* SPDX-License-Identifier: GPL-2.0 */
/* The tracer's counters. They are printed to stderr, so the report stays valid in any format. */
#ifndef CAPTURE_CALLPATH_STATS_H
#define CAPTURE_CALLPATH_STATS_H

#include "base/util.h"

struct tracefs_instance;

/* The counter @key of callpath/stats, or 0. */
u64 stats_get(struct tracefs_instance *instance, const char *key);
/* For --stats. */
void stats_print(struct tracefs_instance *instance);
/* For --cost. */
void stats_print_cost(struct tracefs_instance *instance);

#endif /* CAPTURE_CALLPATH_STATS_H */
