/* SPDX-License-Identifier: GPL-2.0 */
/* What perf_event_open() is asked for. All these events start disabled. */
#ifndef CAPTURE_ATTR_H
#define CAPTURE_ATTR_H

#include "capture/ring.h"
#include "capture/session.h"

/* An event that never fires by itself. */
struct perf_event_attr attr_dummy(void);
/* One that tells of tasks, and of the mappings that @consumer wants. */
struct perf_event_attr attr_sideband(const struct consumer *consumer);
/* Sets source->attr. Returns 0, or prints why not and returns -errno. */
int attr_for_source(const struct session *session, struct event_source *source);

/* Returns the descriptor, or -errno. */
int attr_open(const struct perf_event_attr *attr, int pid, int cpu, unsigned long flags);

#endif /* CAPTURE_ATTR_H */
