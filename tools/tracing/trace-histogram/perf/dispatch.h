/* SPDX-License-Identifier: GPL-2.0 */
/* Passing a stream's records to its consumer, for the tasks that are traced. */
#ifndef PERF_DISPATCH_H
#define PERF_DISPATCH_H

#include "perf/events.h"

void dispatch_records(struct stream *stream);
/* Does nothing if @count is 0. */
void dispatch_loss(struct stream *stream, const char *name, const char *what, int cpu, u64 count);
/* @ring had no room for @count records. */
void dispatch_lost(struct stream *stream, const struct ring *ring, u64 count);
/* Records of tasks were missed, up to @time. */
void dispatch_gap(struct stream *stream, u64 time);

#endif /* PERF_DISPATCH_H */
