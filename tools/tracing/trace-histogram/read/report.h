/* SPDX-License-Identifier: GPL-2.0 */
/* One of our own reports being read, whether as text or as JSON. Zeroed, it is empty. */
#ifndef READ_REPORT_H
#define READ_REPORT_H

#include "read/reader.h"

struct saved_report {
	/* What it says of itself. */
	struct tally total;
	struct tally kept;
	struct measure measure;
	const char *filters;		/* interned */
	u64 more_quiet;
	enum measure_key sort;
	bool offsets;
	bool no_stack;

	/* Private. */
	struct tally listed;
	struct measures least;
	unsigned int by;
};

/* Take note of a listed path. The caller adds it to the model. */
void saved_report_list(struct saved_report *report, const struct hit *hit);
/* Account for the report in @model, which holds its paths, and empty it for the next one. */
void saved_report_end(struct saved_report *report, struct loader *ldr, struct model *model);

#endif /* READ_REPORT_H */
