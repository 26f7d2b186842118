// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "read/report.h"

void saved_report_list(struct saved_report *report, const struct hit *hit)
{
	if (!report->listed.paths)
		report->least = hit->measures;
	report->least.hits = min(report->least.hits, hit->measures.hits);
	report->least.sum = min(report->least.sum, hit->measures.sum);
	tally_add(&report->listed, &hit->measures, 1);
	report->by |= task_keys(&hit->task);
}

static struct tally tally_less(struct tally all, const struct tally *part)
{
	all.measures.hits -= min(all.measures.hits, part->measures.hits);
	all.measures.sum -= min(all.measures.sum, part->measures.sum);
	all.paths -= min(all.paths, part->paths);
	return all;
}

void saved_report_end(struct saved_report *report, struct loader *ldr, struct model *model)
{
	struct measure measure = report->measure;
	const char *field = measure.name, *wanted = ldr->load->weight;
	struct saved saved = {
		.nr_inputs	= 1,
		.is_report	= true,
		.by		= report->by,
		.offsets	= report->offsets,
		.no_stack	= report->no_stack,
		.sort		= report->sort,
		.measure	= report->sort == MEASURE_SUM ? field : NULL,
		.filters	= report->filters,
		.more_quiet	= report->more_quiet,
		.filtered	= tally_less(report->total, &report->kept),
		.unlisted	= tally_less(report->kept, &report->listed).measures,
	};

	if (saved.unlisted.hits)
		saved.least = measures_get(&report->least, report->sort);
	*report = (struct saved_report){};
	if (field && wanted && !measure_serves(&measure, wanted) && strcmp(field, MEASURE_UNNAMED)) {
		input_fail(&ldr->in, -EINVAL, "this report's weights are sums of '%s', not of '%s'",
			   field, wanted);
		model_clear(model);
		return;
	}
	ldr->weighed |= !!field;
	model_set_measure(model, measure);
	model_add_loss(model, LOSS_UNLISTED, NULL, saved.unlisted.hits);
	saved_merge(&model->saved, &saved);
}
