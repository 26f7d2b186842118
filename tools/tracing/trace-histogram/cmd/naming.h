/* SPDX-License-Identifier: GPL-2.0 */
/* The options that say where the names for a perf.data are. */
#ifndef CMD_NAMING_H
#define CMD_NAMING_H

#include "cmd/reporting.h"

/* The context of this table is a struct report_opts. */
extern const struct opt naming_options[];

#endif /* CMD_NAMING_H */
