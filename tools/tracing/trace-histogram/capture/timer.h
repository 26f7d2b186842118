/* SPDX-License-Identifier: GPL-2.0 */
/* The timer as a source: the tracer's own, or perf's cpu-clock. */
#ifndef CAPTURE_TIMER_H
#define CAPTURE_TIMER_H

#include "capture/session.h"

/* A prime, so as not to march in step with periodic work. */
#define TIMER_DEFAULT_HZ	997ULL
/* As in the kernel. */
#define TIMER_MAX_HZ		10000

#define LOSS_SKIPPED	"skipped"

/* @hz is 0 for the default. @in_turn: each tick falls on one CPU, not on all. */
void sources_add_timer(struct session *session, u64 hz, bool in_turn);
/* NULL if it has none. */
const struct event_source *session_timer(const struct session *session);

/* For the callpath backend: give its tables room for a profile. Returns as below. */
int timer_size_table(const struct session *session);
/* For the perf backend: each CPU's period in ns. Returns 0, or prints why not and -errno. */
int timer_period(const struct session *session, const struct event_source *source, u64 *period);

#endif /* CAPTURE_TIMER_H */
