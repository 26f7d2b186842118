/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks and the code of a perf.data, as its records tell of them: what names a sample. */
#ifndef READ_PERFDATA_NAMES_H
#define READ_PERFDATA_NAMES_H

#include "perf/recording.h"
#include "read/reader.h"

struct perf_names;

struct perf_names *perf_names_new(struct loader *ldr, const struct recording *rec);
/* Also adds the names that came late to the model, and says which names are missing. */
void perf_names_end(struct perf_names *names);

/* Take note of a record that is no sample. Returns false if it is malformed. */
bool perf_names_follow(struct perf_names *names, const struct perf_event_header *record, u64 time);
/* Interned; NULL if the sample has no task. */
const char *perf_names_comm(struct perf_names *names, const struct sample *sample);
/* Make the frames of @sample the loader's stack in hand. Returns whether it is cut. */
bool perf_names_push(struct perf_names *names, const struct perf_event_attr *attr,
		     const struct sample *sample);

#endif /* READ_PERFDATA_NAMES_H */
