/* SPDX-License-Identifier: GPL-2.0 */
/* A ranking that is made again and again while its model grows, and so has rates. */
#ifndef VIEW_LIVE_H
#define VIEW_LIVE_H

#include "model/ranking.h"

struct live_row {
	const struct rank *rank;
	double rate;			/* hits a second, over the latest interval */
	bool expanded;
};

struct live {
	/* May be changed; live_refresh() then shows the effect. */
	struct selection selection;
	struct pattern *filter;		/* owned; keeps the rows that match */
	bool by_rate;
	bool by_function;		/* a row for each innermost function, not for each path */
	const char *function;		/* keeps the paths that end in this label; or NULL */

	/* Read only. */
	struct ranking *ranking;
	struct live_row *rows;
	size_t nr_rows;
	u64 elapsed_ms;			/* from the start or the last clearing to the latest tick */
	double rate;			/* of all paths */
	struct model *frozen;		/* the copy that is shown during a pause */

	/* Private. */
	const struct model *model;
	u64 start_ms;
	struct hash_table history;	/* by path */
	struct arena arena;
	struct hash_table expanded;
	struct arena marks;
};

struct live *live_new(const struct model *model, const struct selection *selection);
void live_free(struct live *live);

/* An interval has ended: take new rates from @model, and refresh, unless paused. */
void live_tick(struct live *live, const struct model *model);
void live_refresh(struct live *live);
/* The model has been cleared. Ends a pause. */
void live_restart(struct live *live, const struct model *model);
void live_pause(struct live *live, bool pause);
/* The row stays expanded or collapsed through later refreshes. */
void live_expand(struct live *live, struct live_row *row, bool expand);

/* The model that the rows come from. */
static inline const struct model *live_model(const struct live *live)
{
	return live->frozen ?: live->model;
}

#endif /* VIEW_LIVE_H */
