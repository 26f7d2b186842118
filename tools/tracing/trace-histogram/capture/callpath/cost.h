/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CAPTURE_CALLPATH_COST_H
#define CAPTURE_CALLPATH_COST_H

struct tracefs_instance;

/* Print the figures for --cost. They go to stderr, so the report stays valid in any format. */
void cost_print(struct tracefs_instance *instance);

#endif /* CAPTURE_CALLPATH_COST_H */
