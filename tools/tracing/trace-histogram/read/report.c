// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "read/report.h"

void saved_report_list(struct saved_report *report, const struct hit *hit)
{
	bool first = !report->listed.paths;

	report->least.hits = first ? hit->count : min(report->least.hits, hit->count);
	report->least.weight = first ? hit->weight : min(report->least.weight, hit->weight);
	tally_merge(&report->listed, &(struct tally){ hit->count, hit->weight, 1 });
	report->by |= task_keys(&hit->task);
}

static struct tally tally_less(struct tally all, const struct tally *part)
{
	all.hits -= min(all.hits, part->hits);
	all.weight -= min(all.weight, part->weight);
	all.paths -= min(all.paths, part->paths);
	return all;
}

void saved_report_end(struct saved_report *report, struct source *src, struct model *model)
{
	const char *field = report->weight_name, *wanted = intern(src->load->weight);
	struct saved saved = {
		.nr_inputs	= 1,
		.is_report	= true,
		.by		= report->by,
		.offsets	= report->offsets,
		.weight		= report->by_weight ? field ?: intern(WEIGHT_UNNAMED) : NULL,
		.filters	= report->filters,
		.more_quiet	= report->more_quiet,
		.filtered	= tally_less(report->total, &report->kept),
		.unlisted	= tally_less(report->kept, &report->listed),
	};

	if (saved.unlisted.hits)
		saved.least = report->by_weight ? report->least.weight : report->least.hits;
	*report = (struct saved_report){};
	if (field && wanted && field != wanted && strcmp(field, WEIGHT_UNNAMED)) {
		input_fail(&src->in, -EINVAL, "this report's weights are sums of '%s', not of '%s'",
			   field, wanted);
		model_clear(model);
		return;
	}
	src->weighed |= !!field;
	model_name_weight(model, field);
	model_add_loss(model, LOSS_UNLISTED, NULL, saved.unlisted.hits);
	saved_merge(&model->saved, &saved);
}
