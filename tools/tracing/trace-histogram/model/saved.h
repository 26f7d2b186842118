/* SPDX-License-Identifier: GPL-2.0 */
/* What a model remembers of the saved reports that it was read from. */
#ifndef MODEL_SAVED_H
#define MODEL_SAVED_H

#include "base/util.h"

struct tally {
	u64 hits;
	u64 weight;
	u64 paths;
};

struct saved {
	u64 nr_inputs;			/* reports or not */

	/* How they were made, as far as all of them agree. Strings are interned. */
	bool is_report;
	unsigned int by;		/* enum model_by */
	bool offsets;
	const char *weight;		/* what they were ranked by; NULL for hits */
	const char *filters;		/* as in struct selection */

	/* What they count, and have no paths for. */
	struct tally filtered;
	struct tally unlisted;		/* beyond --top */
	u64 least;			/* no unlisted path has more hits, or more weight */
	u64 more_quiet;			/* subjects with no hits that a lone report does not name */
};

void tally_merge(struct tally *tally, const struct tally *from);
void saved_merge(struct saved *saved, const struct saved *from);

#endif /* MODEL_SAVED_H */
