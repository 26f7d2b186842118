/* SPDX-License-Identifier: GPL-2.0 */
/* The tracer's timer. These do nothing if the session has no timer. */
#ifndef CAPTURE_CALLPATH_TIMER_H
#define CAPTURE_CALLPATH_TIMER_H

#include "capture/source.h"

struct tracefs_instance;

/* Returns 0, or prints why not and returns -errno. */
int timer_start(struct tracefs_instance *instance, const struct session *session);
/* Stop it, and add the ticks that it skipped to the losses. */
void timer_stop(struct tracefs_instance *instance, struct session *session);
/*
 * Is it time to drain, so that user addresses get the right names? The last drain
 * began at @drained_ns, and the kernel has named @nr_frames since this was last true.
 */
bool timer_needs_drain(const struct session *session, u64 drained_ns, u64 nr_frames);

#endif /* CAPTURE_CALLPATH_TIMER_H */
