// SPDX-License-Identifier: GPL-2.0
#include "events/summary.h"

#define NAME_WIDTH	24

struct error_count {
	int error;
	u64 calls;
};

struct row {
	const char *name;
	u64 calls;
	u64 failed;
	u64 total_ns;
	u64 max_ns;
	struct error_count *errors;	/* the unused ones at the end are zero */
	size_t max_errors;
};

struct summary {
	/* By number. The last two are for invalid numbers and for 32-bit calls. */
	struct row rows[MAX_SYSCALLS + 2];
};

#define for_each_row(row, summary) \
	for (struct row *row = (summary)->rows; row < (summary)->rows + MAX_SYSCALLS + 2; row++)

struct summary *summary_new(void)
{
	return xcalloc(1, sizeof(struct summary));
}

void summary_free(struct summary *summary)
{
	if (!summary)
		return;
	for_each_row(row, summary)
		free(row->errors);
	free(summary);
}

static void count_error(struct row *row, int error)
{
	size_t i = 0;

	while (i < row->max_errors && row->errors[i].calls && row->errors[i].error != error)
		i++;
	array_reserve(row->errors, row->max_errors, i + 1);
	row->errors[i].error = error;
	row->errors[i].calls++;
	row->failed++;
}

void summary_add(struct summary *summary, const struct call_event *call)
{
	const struct syscall *syscall = call->syscall;
	struct row *row = &summary->rows[syscall->number >= 0 ? syscall->number :
					 MAX_SYSCALLS + (syscall == syscall_compat())];

	row->name = syscall->name;
	row->calls++;
	row->total_ns += call->duration;
	row->max_ns = max(row->max_ns, call->duration);
	if (result_is_error(call->result))
		count_error(row, -call->result);
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	if (a->total_ns != b->total_ns)
		return a->total_ns > b->total_ns ? -1 : 1;
	return strcmp(a->name ?: "", b->name ?: "");
}

static int compare_errors(const void *left, const void *right)
{
	const struct error_count *a = left, *b = right;

	if (a->calls != b->calls)
		return a->calls > b->calls ? -1 : 1;
	return a->error - b->error;
}

static void write_text(struct buffer *buf, const struct row *row)
{
	buffer_printf(buf, "%-*s %9llu %9llu %12.3f %10.3f %10.3f", NAME_WIDTH, row->name,
		      row->calls, row->failed, row->total_ns / 1e6,
		      row->total_ns / 1e6 / max(row->calls, 1ULL), row->max_ns / 1e6);
	for (size_t i = 0; i < row->max_errors && row->errors[i].calls; i++)
		buffer_printf(buf, " %s=%llu", error_name(row->errors[i].error),
			      row->errors[i].calls);
	buffer_char(buf, '\n');
}

static void write_json(struct buffer *buf, const struct row *row)
{
	buffer_str(buf, "{\"version\":1,\"type\":\"summary\",\"name\":");
	buffer_json(buf, row->name);
	buffer_printf(buf, ",\"calls\":%llu,\"total_ns\":%llu,\"max_ns\":%llu,\"errors\":{",
		      row->calls, row->total_ns, row->max_ns);
	for (size_t i = 0; i < row->max_errors && row->errors[i].calls; i++)
		buffer_printf(buf, "%s\"%s\":%llu", i ? "," : "", error_name(row->errors[i].error),
			      row->errors[i].calls);
	buffer_str(buf, "}}\n");
}

void summary_write(struct summary *summary, struct buffer *buf, bool json)
{
	struct row all = { .name = "total" };

	qsort(summary->rows, ARRAY_SIZE(summary->rows), sizeof(all), compare_rows);
	if (!json)
		buffer_printf(buf, "%-*s %9s %9s %12s %10s %10s\n", NAME_WIDTH, "syscall", "calls",
			      "errors", "total ms", "mean ms", "max ms");
	for_each_row(row, summary) {
		if (!row->calls)
			continue;
		if (row->failed)
			qsort(row->errors, row->max_errors, sizeof(*row->errors), compare_errors);
		(json ? write_json : write_text)(buf, row);
		all.calls += row->calls;
		all.failed += row->failed;
		all.total_ns += row->total_ns;
		all.max_ns = max(all.max_ns, row->max_ns);
	}
	if (!json)
		write_text(buf, &all);
}
