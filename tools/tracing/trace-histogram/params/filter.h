/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a probe has the fields that --filter and --weight use. */
#ifndef PARAMS_FILTER_H
#define PARAMS_FILTER_H

#include "base/span.h"

/*
 * The first field that @filter compares, or else @weight, if the fetch
 * arguments @args lack it; empty if nothing is missing. Either may be NULL.
 */
struct span filter_missing_field(const char *filter, const char *weight, const char *args);

#endif /* PARAMS_FILTER_H */
