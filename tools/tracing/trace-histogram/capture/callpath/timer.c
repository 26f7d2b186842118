// SPDX-License-Identifier: GPL-2.0
#include "capture/callpath/stats.h"
#include "capture/callpath/timer.h"
#include "capture/frames.h"
#include "host/clock.h"
#include "host/tracing.h"

/*
 * The kernel's counts have no times but those of the drains around them, and an
 * address has no name if it held two libraries in between. So drain often after
 * new code is mapped: a library that is replaced loses its last eighth at most.
 */
#define DRAIN_AGE_SHARE		8
#define DRAIN_MIN_NS		200000000ULL
#define DRAIN_MAX_NS		10000000000ULL
/*
 * But the kernel names each frame anew in each drain, at far more than the cost
 * of a sample. Wait this long for each, so that many kernel paths slow the pace.
 */
#define DRAIN_NS_PER_FRAME	100000ULL

int timer_start(struct tracefs_instance *instance, const struct session *session)
{
	const struct event_source *timer = sources_find(session, SOURCE_TIMER);

	if (!timer)
		return 0;
	return tracing_write(instance, "callpath/timer_hz", "%llu",
			     timer->frequency ?: TIMER_DEFAULT_HZ) ?:
	       tracing_write(instance, "callpath/timer", timer->in_turn ? "one" : "all");
}

void timer_stop(struct tracefs_instance *instance, struct session *session)
{
	if (!sources_find(session, SOURCE_TIMER))
		return;
	/* Now, or its interrupts would go on while the report waits for a pager. */
	tracing_write(instance, "callpath/timer", "off");
	model_add_loss(session->model, LOSS_SKIPPED,
		       "ticks that fell due while a CPU could take no interrupt",
		       stats_get(instance, "skipped_ticks"));
}

bool timer_needs_drain(const struct session *session, u64 drained_ns, u64 nr_frames)
{
	u64 now = clock_ns(CLOCK_MONOTONIC), pause;

	if (!sources_find(session, SOURCE_TIMER))
		return false;
	pause = max((now - frames_mapped_at(session)) / DRAIN_AGE_SHARE,
		    nr_frames * DRAIN_NS_PER_FRAME);
	return now - drained_ns >= min(max(pause, DRAIN_MIN_NS), DRAIN_MAX_NS);
}
