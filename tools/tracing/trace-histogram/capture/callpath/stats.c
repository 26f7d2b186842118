// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "base/diag.h"
#include "base/intern.h"
#include "capture/callpath/stats.h"
#include "host/tracing.h"

u64 stats_get(struct tracefs_instance *instance, const char *key)
{
	const char *line = intern_printf("\n%s: ", key);
	char *text = tracing_read(instance, "callpath/stats");
	const char *found = text ? strstr(text, line) : NULL;
	u64 value = found ? strtoull(found + strlen(line), NULL, 10) : 0;

	free(text);
	return value;
}

void stats_print(struct tracefs_instance *instance)
{
	char *text = tracing_read(instance, "callpath/stats");

	fputs(text ?: "", stderr);
	free(text);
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

void stats_print_cost(struct tracefs_instance *instance)
{
	char *figures = tracing_read(instance, "callpath/cost"), *rest = figures;

	if (figures)
		diag_note("cost of the tracer's handler:");
	else
		diag_warning("--cost: cannot read callpath/cost: %s", strerror(errno));
	while (rest)
		print_line(span_of(strsep(&rest, "\n")));
	free(figures);
}
