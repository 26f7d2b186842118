// SPDX-License-Identifier: GPL-2.0
#include "base/diag.h"
#include "capture/timer.h"
#include "capture/tracing.h"

void sources_add_timer(struct session *session, u64 hz, bool in_turn)
{
	struct event_source *source = source_new(session, SOURCE_TIMER);

	source->frequency = hz;
	source->in_turn = in_turn;
}

/* The kernel lowers this by itself where sampling has proved slow. */
static u64 perf_max_rate(void)
{
	char *text = read_text_file("/proc/sys/kernel/perf_event_max_sample_rate");
	u64 rate = text ? strtoull(text, NULL, 10) : 0;

	free(text);
	return rate ?: TIMER_MAX_HZ;
}

int timer_period(const struct session *session, const struct event_source *source, u64 *period)
{
	u64 turns = source->in_turn ? session->cpus.nr : 1, limit = perf_max_rate() * turns;
	u64 hz = source->frequency ?: min((u64)TIMER_DEFAULT_HZ, limit);

	if (hz > limit) {
		diag_error("--freq %llu is more than this kernel allows perf; give at most %llu, or raise kernel.perf_event_max_sample_rate",
			   hz, limit);
		return -EUSAGE;
	}
	if (!source->frequency && hz < TIMER_DEFAULT_HZ)
		diag_note("sampling at %llu Hz, as kernel.perf_event_max_sample_rate allows no more",
			  hz);
	*period = 1000000000 * turns / hz;
	return 0;
}

static int timer_setup(struct session *session)
{
	for (size_t i = 0; session->instance && i < session->nr_sources; i++) {
		const struct event_source *source = session->sources[i];

		if (source->kind != SOURCE_TIMER)
			continue;
		return tracing_write(session->instance, "callpath/timer_hz", "%llu",
				     source->frequency ?: TIMER_DEFAULT_HZ) ?:
		       tracing_write(session->instance, "callpath/timer", "%s",
				     source->in_turn ? "one" : "all");
	}
	return 0;
}

/* Or its interrupts would go on while the report is written, which may wait for a pager. */
static void timer_stopped(struct session *session)
{
	for (size_t i = 0; session->instance && i < session->nr_sources; i++) {
		if (session->sources[i]->kind == SOURCE_TIMER)
			tracing_write(session->instance, "callpath/timer", "off");
	}
}

static const struct session_plugin timer_plugin = {
	.setup		= timer_setup,
	.stopped	= timer_stopped,
};
SESSION_PLUGIN(timer_plugin);
