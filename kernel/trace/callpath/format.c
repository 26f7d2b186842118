// SPDX-License-Identifier: GPL-2.0
/*
 * The text of the files paths and paths_pipe.
 */
#include <linux/string.h>

#include "report.h"

#define FRAME_PREFIX	"\n <= "

/* Room for all of a path's text but its names and their prefixes. */
#define FIXED_TEXT_SIZE	96

/* The first line. It fits in CALLPATH_HEADING_SIZE bytes. */
void callpath_format_heading(struct seq_buf *s, const u64 *counters, u64 taken)
{
	seq_buf_printf(s, "# callpath: hits=%llu dropped=%llu missed=%llu truncated=%llu",
		       counters[CALLPATH_HITS], counters[CALLPATH_DROPPED],
		       counters[CALLPATH_MISSED], counters[CALLPATH_TRUNCATED]);
	if (taken)
		seq_buf_printf(s, " taken=%llu", taken);
	seq_buf_putc(s, '\n');
}

void callpath_format_path(struct seq_buf *s, const struct callpath_path *path)
{
	int i;

	seq_buf_printf(s, "%llu hits: %s", path->count, path->names[0]->text);
	if (path->weighted)
		seq_buf_printf(s, " weight=%llu", path->weight);

	for (i = 1; i < path->nr_names; i++) {
		seq_buf_puts(s, FRAME_PREFIX);
		seq_buf_puts(s, path->names[i]->text);
	}
	if (path->truncated)
		seq_buf_puts(s, FRAME_PREFIX "...");
	seq_buf_puts(s, "\n ===========\n");
}

/* The size of a buffer that callpath_format_path() will not overflow. */
size_t callpath_format_size(const struct callpath_path *path)
{
	size_t size = FIXED_TEXT_SIZE;
	int i;

	for (i = 0; i < path->nr_names; i++)
		size += strlen(FRAME_PREFIX) + strlen(path->names[i]->text);
	return size;
}
