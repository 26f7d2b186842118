/* SPDX-License-Identifier: GPL-2.0 */
/* From the bytes of a perf.data, in pieces of any size, to whole records. Undoes "-z". */
#ifndef PERF_SPLITTER_H
#define PERF_SPLITTER_H

#include "perf/recording.h"

/* @record is aligned. @payload is empty, except behind RECORD_TRACING_DATA. */
typedef void (*record_handler)(void *data, const struct perf_event_header *record,
			       struct span payload);

struct splitter;

struct splitter *splitter_new(record_handler handle, void *data);
void splitter_free(struct splitter *s);
/* Returns NULL, or why nothing more can be read. */
const char *splitter_feed(struct splitter *s, struct span bytes);
/* Does it hold a part of a record? */
bool splitter_is_waiting(const struct splitter *s);

#endif /* PERF_SPLITTER_H */
