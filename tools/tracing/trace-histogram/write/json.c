// SPDX-License-Identifier: GPL-2.0
/* JSON, one path a line. It is printed as it goes, so that size costs no memory. */
#include "base/escape.h"
#include "base/intern.h"
#include "model/diff.h"
#include "write/json.h"
#include "write/json_buffer.h"

static void write_string(const char *key, const char *value, FILE *file)
{
	if (!value)
		return;
	fprintf(file, ", \"%s\": ", key);
	escape_json(file, value);
}

static void write_frames(const struct frame *const *frames, u32 depth, bool cut, FILE *file)
{
	struct buffer buf = {};

	buffer_char(&buf, '[');
	for (u32 i = 0; i < depth; i++) {
		json_next(&buf);
		json_put_frame(&buf, frames[i], JSON_REPORT);
	}
	fprintf(file, ", \"cut\": %s, \"frames\": %s]", cut ? "true" : "false",
		buffer_string(&buf));
	buffer_release(&buf);
}

static void write_measures(const struct measures *measures, FILE *file)
{
	fprintf(file, "\"hits\": %llu, \"weight\": %llu", measures->hits, measures->sum);
}

static void write_labels(const struct label *labels, FILE *file)
{
	for_each_label(label, labels) {
		fputs(label == labels ? ", \"by\": {" : ", ", file);
		escape_json(file, label->name);
		fputs(": ", file);
		escape_json(file, label->value);
		fputs(label->next ? "" : "}", file);
	}
}

static void write_path(const struct ranking *ranking, const struct rank *rank, FILE *file)
{
	write_string("subject", rank->event ?: rank->frames[0]->label, file);
	write_string("kind", rank->event ? "event" : "function", file);
	write_string("instance", rank->task.instance, file);
	write_string("comm", rank->task.comm, file);
	if (rank->task.pid >= 0)
		fprintf(file, ", \"pid\": %d", rank->task.pid);
	if (rank->task.cpu >= 0)
		fprintf(file, ", \"cpu\": %d", rank->task.cpu);
	write_labels(rank->task.labels, file);
	write_frames(rank->frames, rank->depth, rank->cut, file);
}

/*
 * What @frame has beyond @base, as a frame with no label. It is @frame itself
 * where adding members to @base cannot give it.
 */
static struct frame frame_beyond(const struct frame *frame, const struct frame *base)
{
	struct frame more = *frame;

	if (frame_common(base, frame) != base || frame->name != base->name ||
	    ((frame->flags ^ base->flags) & (FRAME_USER | FRAME_INLINED)))
		return more;
	more.name = NULL;
	more.label = NULL;
	more.file = NULL;
	more.line = 0;
	more.module = base->module ? NULL : more.module;
	more.address = base->address ? 0 : more.address;
	more.size = base->size ? 0 : more.size;
	more.flags &= ~base->flags;
	return more;
}

/* Sites mostly differ in one offset, so write only the frames and members that do. */
static void write_variant(const struct rank *rank, const struct path *site, FILE *file)
{
	struct buffer buf = {};

	buffer_char(&buf, '{');
	for (u32 i = 0; i < site->depth; i++) {
		struct frame more;

		if (site->frames[i] == rank->frames[i])
			continue;
		more = frame_beyond(site->frames[i], rank->frames[i]);
		json_begin(&buf, intern_printf("%u", i), "");
		json_put_frame(&buf, &more, JSON_REPORT);
	}
	write_measures(&site->measures, file);
	fprintf(file, ", \"cut\": %s, \"frames\": %s}", site->cut ? "true" : "false",
		buffer_string(&buf));
	buffer_release(&buf);
}

/* The distinct sequences of call sites that were merged into @rank, as first seen. */
static void write_variants(const struct rank *rank, FILE *file)
{
	struct model *sites = model_new(0);

	for (const struct rank_member *member = rank->members; member; member = member->next) {
		const struct path *path = member->path;

		model_add(sites, &(struct hit){
			.frames = (const struct frame **)path->frames,
			.depth = rank->depth,
			.cut = path->cut || path->depth > rank->depth,
			.measures = path->measures,
		});
	}
	for (size_t i = sites->nr_paths; sites->nr_paths > 1 && i--;) {
		fputs(i == sites->nr_paths - 1 ? ", \"variants\": [\n      {" : ",\n      {", file);
		write_variant(rank, sites->paths[i], file);
		fputs(i ? "}" : "}]", file);
	}
	model_free(sites);
}

static void write_tally(const struct tally *tally, FILE *file)
{
	write_measures(&tally->measures, file);
	fprintf(file, ", \"paths\": %llu", tally->paths);
}

void json_write_summary(const struct ranking *ranking, const char *indent, FILE *file)
{
	const struct model *model = ranking->model;

	fprintf(file, "%s\"ranked_by\": \"%s\"", indent,
		ranking->sort == MEASURE_SUM ? "weight" : "hits");
	write_string("weight_field", model->measure.name, file);
	write_string("weight_unit", model->measure.unit, file);
	write_string("filters", ranking->filters, file);
	if (ranking->offsets)
		fputs(", \"offsets\": true", file);
	if (ranking->no_stack)
		fputs(", \"no_frames\": true", file);
	if (model->verified.asked)
		fprintf(file, ", \"verified\": {\"hits\": %llu, \"mismatches\": %llu}",
			model->verified.hits, model->verified.mismatches);
	fprintf(file, ",\n%s\"total\": {", indent);
	write_tally(&ranking->total, file);
	fprintf(file, "},\n%s\"after_filtering\": {", indent);
	write_tally(&ranking->kept, file);
	fprintf(file, "},\n%s\"idle\": %llu,\n%s\"subjects\": [", indent, model->idle, indent);
	for (size_t i = 0; i < ranking->nr_subjects; i++) {
		fprintf(file, "%s\n%s  {", i ? "," : "", indent);
		write_tally(&ranking->subjects[i].tally, file);
		write_string("name", ranking->subjects[i].name, file);
		write_string("kind", ranking->subjects[i].is_event ? "event" : "function", file);
		write_string("instance", ranking->subjects[i].instance, file);
		fputc('}', file);
	}
	for (size_t i = 0; i < ranking->nr_quiet; i++) {
		const struct watch *quiet = &ranking->quiet[i];

		fprintf(file, "%s\n%s  {", i || ranking->nr_subjects ? "," : "", indent);
		write_tally(&(struct tally){}, file);
		write_string("name", quiet->name, file);
		write_string("kind", subject_is_event(span_of(quiet->name)) ? "event" : "function",
			     file);
		fputs(quiet->by_glob ? ", \"by_glob\": true}" : "}", file);
	}
	fprintf(file, "],\n%s\"losses\": [", indent);
	for (size_t i = 0; i < ranking->nr_losses; i++) {
		fprintf(file, "%s\n%s  {\"count\": %llu", i ? "," : "", indent,
			ranking->losses[i].count);
		write_string("name", ranking->losses[i].name, file);
		write_string("description", ranking->losses[i].what, file);
		fputc('}', file);
	}
	fputc(']', file);
}

static void json_write(const struct ranking *ranking, const struct output *out)
{
	FILE *file = out->file;

	fputs("{\n  \"version\": 1,\n  \"generator\": \"trace-histogram\",\n", file);
	json_write_summary(ranking, "  ", file);
	fputs(",\n  \"paths\": [", file);
	for (size_t i = 0; i < ranking->nr_shown && !ferror(file); i++) {
		const struct rank *rank = ranking->ranks[i];

		fputs(i ? ",\n    {" : "\n    {", file);
		write_measures(&rank->measures, file);
		fprintf(file, ", \"share\": %.4f", ranking_share(ranking, rank));
		if (ranking_is_filtered(ranking))
			fprintf(file, ", \"share_of_rest\": %.4f",
				percent(ranking_value(ranking, rank), ranking_rest(ranking)));
		write_path(ranking, rank, file);
		if (rank->members->next && !ranking->no_stack)
			write_variants(rank, file);
		fputc('}', file);
	}
	fputs("\n  ]\n}\n", file);
}

static void json_write_diff(const struct diff *diff, const struct output *out)
{
	FILE *file = out->file;

	fputs("{\n  \"version\": 1,\n  \"generator\": \"trace-histogram diff\",\n", file);
	fprintf(file, "  \"sorted_by\": \"%s\",\n  \"before\": {\n",
		diff->by_share ? "share" : "count");
	json_write_summary(diff->before, "    ", file);
	fputs("\n  },\n  \"after\": {\n", file);
	json_write_summary(diff->after, "    ", file);
	fprintf(file, "\n  },\n  \"not_compared\": %zu,\n  \"changes\": [", diff->nr_uncompared);
	for (size_t i = 0; i < diff->nr_shown && !ferror(file); i++) {
		const struct change *change = &diff->changes[i];

		fprintf(file, "%s\n    {\"before\": %llu, \"after\": %llu, \"change\": %s%llu",
			i ? "," : "", change->before, change->after,
			change->after < change->before ? "-" : "", change_size(change));
		fprintf(file, ", \"share_before\": %.4f, \"share_after\": %.4f, \"share_change\": %.4f",
			percent(change->before, ranking_whole(diff->before)),
			percent(change->after, ranking_whole(diff->after)), change->points);
		write_string("status", change_status_names[change->status], file);
		if (change->at_most)
			write_string("at_most", change->at_most == diff->after ? "after" : "before",
				     file);
		write_path(diff->after, change->rank, file);
		fputc('}', file);
	}
	fputs("\n  ]\n}\n", file);
}

static const struct writer json_writer = {
	.name		= "json",
	.write		= json_write,
	.write_diff	= json_write_diff,
};

WRITER(json_writer);
