// SPDX-License-Identifier: GPL-2.0
/* --cost. It goes to stderr after the report, which so stays valid in every format. */
#include <stdio.h>

#include "base/diag.h"
#include "capture/session.h"
#include "capture/tracing.h"

/* The text of callpath/cost at the end of the run. */
static char *figures;

static int cost_setup(struct session *session)
{
	if (!session->opts->cost)
		return 0;
	if (session->instance)
		return tracing_write(session->instance, "callpath/cost", "1");
	diag_warning("--cost: the perf backend cannot measure its handler; only the callpath backend can");
	return 0;
}

static void cost_stopped(struct session *session)
{
	if (!session->opts->cost || !session->instance)
		return;
	figures = tracing_read(session->instance, "callpath/cost");
	if (!figures)
		diag_warning("--cost: cannot read callpath/cost: %s", strerror(errno));
}

/* "calls: 12", or "512-1023 ns: 9 ####" */
static void print_line(struct span line)
{
	static const char *const totals[][3] = {
		{ "calls: ", "calls", "" },
		{ "avg_ns: ", "average", " ns" },
		{ "min_ns: ", "minimum", " ns" },
		{ "max_ns: ", "maximum", " ns" },
	};
	u64 low, high, count;

	for (size_t i = 0; i < ARRAY_SIZE(totals); i++) {
		if (span_eat(&line, totals[i][0]) && span_eat_dec(&line, &count))
			fprintf(stderr, "  %-7s %10llu%s\n", totals[i][1], count, totals[i][2]);
	}
	if (span_eat_dec(&line, &low) && span_eat(&line, "-") && span_eat_dec(&line, &high) &&
	    span_eat(&line, " ns: ") && span_eat_dec(&line, &count))
		fprintf(stderr, "  %8llu - %8llu ns %10llu%.*s\n", low, high, count,
			(int)span_len(line), line.ptr);
}

static void cost_release(struct session *session)
{
	char *rest = figures;

	if (figures)
		diag_note("cost of the tracer's handler:");
	while (rest)
		print_line(span_of(strsep(&rest, "\n")));
	free(figures);
	figures = NULL;
}

static const struct session_plugin cost_plugin = {
	.setup		= cost_setup,
	.stopped	= cost_stopped,
	.release	= cost_release,
};

SESSION_PLUGIN(cost_plugin);
