/* SPDX-License-Identifier: GPL-2.0 */
/* Which fields a "perf script" text has, as far as its first lines show. */
#ifndef READ_PERF_LAYOUT_H
#define READ_PERF_LAYOUT_H

#include "read/reader.h"

struct perf_layout {
	u64 score;	/* for the reader's probe */
	bool tabs;	/* the frames of call chains still have their tab and padding */
	bool named;	/* frames have more than an address */
	bool terse;	/* samples have neither a time nor an event */
	bool flat;	/* they are terse and have no call chain, so each line is one */
};

struct perf_layout perf_find_layout(struct span window);

#endif /* READ_PERF_LAYOUT_H */
