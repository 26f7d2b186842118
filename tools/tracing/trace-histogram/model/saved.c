// SPDX-License-Identifier: GPL-2.0
#include "model/saved.h"

void tally_merge(struct tally *tally, const struct tally *from)
{
	tally->hits = add_sat(tally->hits, from->hits);
	tally->weight = add_sat(tally->weight, from->weight);
	tally->paths = add_sat(tally->paths, from->paths);
}

void saved_merge(struct saved *saved, const struct saved *from)
{
	if (!saved->nr_inputs) {
		*saved = *from;
		return;
	}
	if (!from->nr_inputs)
		return;
	saved->nr_inputs += from->nr_inputs;
	saved->more_quiet = 0;
	saved->is_report &= from->is_report;
	saved->by &= from->by;
	saved->offsets &= from->offsets;
	if (saved->filters != from->filters)
		saved->filters = NULL;
	tally_merge(&saved->filtered, &from->filtered);
	tally_merge(&saved->unlisted, &from->unlisted);
	saved->least = saved->weight == from->weight ? add_sat(saved->least, from->least) : ~0ULL;
	if (saved->weight != from->weight)
		saved->weight = NULL;
}
