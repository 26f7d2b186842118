// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "base/diag.h"
#include "capture/timer.h"
#include "capture/tracing.h"

#define TABLE_KB		8192
/* Unless all tables together would take more than this part of the memory. */
#define TABLE_MEMORY_SHARE	64

void sources_add_timer(struct session *session, u64 hz, bool in_turn)
{
	struct event_source *source = source_new(session, SOURCE_TIMER);

	source->frequency = hz;
	source->in_turn = in_turn;
}

const struct event_source *session_timer(const struct session *session)
{
	for (size_t i = 0; i < session->nr_sources; i++) {
		if (session->sources[i]->kind == SOURCE_TIMER)
			return session->sources[i];
	}
	return NULL;
}

/* The kernel lowers this by itself where sampling has proved slow. */
static u64 perf_max_rate(void)
{
	return read_sysctl("kernel/perf_event_max_sample_rate", 0) ?: TIMER_MAX_HZ;
}

int timer_period(const struct session *session, const struct event_source *source, u64 *period)
{
	u64 turns = source->in_turn ? session->cpus.nr : 1, limit = perf_max_rate() * turns;
	u64 hz = source->frequency ?: min(TIMER_DEFAULT_HZ, limit);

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

/* Paths that start at any instruction share few frames, and each drain starts them anew. */
int timer_size_table(const struct session *session)
{
	u64 memory_kb = (u64)sysconf(_SC_PHYS_PAGES) * getpagesize() / 1024;

	if (TABLE_KB * session->online.nr > memory_kb / TABLE_MEMORY_SHARE)
		return 0;
	return tracing_write(session->instance, "callpath/size_kb", "%d", TABLE_KB);
}

static int timer_setup(struct session *session)
{
	const struct event_source *timer = session_timer(session);

	if (!timer || !session->instance)
		return 0;
	return tracing_write(session->instance, "callpath/timer_hz", "%llu",
			     timer->frequency ?: TIMER_DEFAULT_HZ) ?:
	       tracing_write(session->instance, "callpath/timer", timer->in_turn ? "one" : "all");
}

static void count_skipped_ticks(struct session *session)
{
	char *stats = tracing_read(session->instance, "callpath/stats"), *rest = stats;
	u64 count;

	while (rest) {
		struct span line = span_of(strsep(&rest, "\n"));

		if (span_eat(&line, "skipped_ticks: ") && span_to_dec(line, &count))
			model_add_loss(session->model, LOSS_SKIPPED,
				       "ticks that fell due while a CPU could take no interrupt",
				       count);
	}
	free(stats);
}

static void timer_stopped(struct session *session)
{
	if (!session_timer(session) || !session->instance)
		return;
	/* Or its interrupts would go on while the report waits for a pager. */
	tracing_write(session->instance, "callpath/timer", "off");
	count_skipped_ticks(session);
}

static const struct session_plugin timer_plugin = {
	.setup		= timer_setup,
	.stopped	= timer_stopped,
};

SESSION_PLUGIN(timer_plugin);
