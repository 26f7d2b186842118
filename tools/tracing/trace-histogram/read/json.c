// SPDX-License-Identifier: GPL-2.0
/*
 * Our own JSON reports, one or several. The elements of "paths" go to jansson
 * one at a time, so that memory follows the paths and not the text, and a
 * report that was cut still gives those before the cut.
 */
#include "base/buffer.h"
#include "base/intern.h"
#include "read/report.h"

/* "jq -c" puts a whole report on one line. */
#define MAX_JSON_LINE	(1UL << 30)

static bool names_us(struct span text)
{
	text.ptr = span_find(text, "\"generator\"") ?: text.end;
	if (!span_eat(&text, "\"generator\""))
		return false;
	span_eat_blanks(&text);
	span_eat(&text, ":");
	span_eat_blanks(&text);
	return span_starts(text, "\"trace-histogram");
}

static bool json_magic(struct span head)
{
	return (span_first(head) == '{' || span_first(head) == '[') && names_us(head);
}

static u64 json_probe(struct span window)
{
	return names_us(window) ? ~0ULL : 0;
}

#ifdef HAVE_JANSSON
#include "read/json_value.h"

struct report {
	struct loader *ldr;
	struct model *model;	/* its paths, until its version is known */
	struct buffer outer;	/* all but the elements of "paths" */
	struct buffer element;
	struct saved_report saved;
	size_t nesting;
	bool in_paths;
};

static json_t *report_parse(struct report *r, struct buffer *text)
{
	json_error_t error;
	json_t *value = json_parse(span_between(text->data, text->data + text->len), 0, &error);

	if (!value)
		input_fail(&r->ldr->in, -EBADMSG, "bad JSON: %s", error.text);
	text->len = 0;
	return value;
}

static bool json_to_measures(const json_t *object, struct measures *measures)
{
	member_number(object, "weight", &measures->sum);
	return member_number(object, "hits", &measures->hits);
}

/* Frame @index of a path's @frames, with the @changes of a variant, which may be NULL. */
static const struct frame *variant_frame(const json_t *frames, size_t index, const json_t *changes)
{
	const char *key = json_object_size(changes) ? intern_printf("%zu", index) : "";
	const json_t *change = json_object_get(changes, key);
	const struct frame *frame;
	json_t *both;

	if (!change || json_object_get(change, "name"))
		return json_to_frame(change ?: json_array_get(frames, index));
	both = json_copy(json_array_get(frames, index));
	json_object_update(both, (json_t *)change);
	frame = json_to_frame(both);
	json_decref(both);
	return frame;
}

/* Count @site, which is @path itself or one of its "variants" or "sites". */
static void report_add(struct report *r, const json_t *path, const json_t *site,
		       const struct hit *like)
{
	const json_t *frames = json_object_get(site, "frames"), *changes = NULL;
	struct loader *ldr = r->ldr;
	struct hit hit = *like;

	if (json_is_object(frames)) {
		changes = frames;
		frames = json_object_get(path, "frames");
	}
	if (!json_to_measures(site, &hit.measures) || !json_is_array(frames)) {
		input_fail(&ldr->in, -EBADMSG, "a path in this JSON report lacks 'hits' or 'frames'");
		return;
	}
	hit.cut = member_flag(site, "cut");
	ldr->weighed |= hit.measures.sum > 0;
	for (size_t i = 0; i < json_array_size(frames) && !ldr->in.error; i++)
		loader_push(ldr, variant_frame(frames, i, changes));
	hit.depth = ldr->depth;
	ldr->depth = 0;
	if (!ldr->in.error)
		model_add(r->model, &hit);
}

static const struct label *json_to_labels(json_t *object)
{
	const struct label *labels = NULL;
	const char *name;
	json_t *value;

	json_object_foreach(object, name, value) {
		if (label_name_is_valid(span_of(name)) && json_is_string(value))
			labels = labels_add(labels, name, member_string(object, name));
	}
	return labels;
}

static void report_element(struct report *r)
{
	json_t *path = report_parse(r, &r->element);
	const json_t *sites = json_object_get(path, "variants") ?: json_object_get(path, "sites");
	const char *kind = member_string(path, "kind");
	struct hit hit = {
		.frames = r->ldr->frames,
		.whole_task = true,
		.task = { member_string(path, "comm"), member_id(path, "pid"),
			  member_id(path, "cpu"), member_string(path, "instance"),
			  json_to_labels(json_object_get(path, "by")) },
	};

	if (kind == intern("event"))
		hit.event = member_string(path, "subject");
	else if (kind && kind != intern("function"))
		input_fail(&r->ldr->in, -EBADMSG, "a path's 'kind' is '%s', not 'event' or 'function'",
			   kind);
	if (path && !json_array_size(sites))
		report_add(r, path, path, &hit);
	for (size_t i = 0; i < json_array_size(sites); i++)
		report_add(r, path, json_array_get(sites, i), &hit);
	json_to_measures(path, &hit.measures);
	saved_report_list(&r->saved, &hit);
	json_decref(path);
}

static struct tally json_to_tally(const json_t *object)
{
	struct tally tally = {};

	json_to_measures(object, &tally.measures);
	member_number(object, "paths", &tally.paths);
	return tally;
}

static void report_totals(struct report *r, const json_t *report)
{
	const json_t *subjects = json_object_get(report, "subjects");
	const json_t *losses = json_object_get(report, "losses");
	const json_t *verified = json_object_get(report, "verified");
	const json_t *total = json_object_get(report, "total");
	u64 count, mismatches;

	member_number(report, "idle", &r->model->idle);
	if (member_number(verified, "hits", &count) &&
	    member_number(verified, "mismatches", &mismatches))
		model_add_verified(r->model, count, mismatches);
	for (size_t i = 0; i < json_array_size(losses); i++) {
		const json_t *loss = json_array_get(losses, i);

		if (member_string(loss, "name") && member_number(loss, "count", &count))
			model_add_loss(r->model, member_string(loss, "name"),
				       member_string(loss, "description"), count);
	}
	for (size_t i = 0; i < json_array_size(subjects); i++) {
		const json_t *subject = json_array_get(subjects, i);
		const char *name = member_string(subject, "name");

		if (name && member_number(subject, "hits", &count) && !count)
			model_watch(r->model, name, member_flag(subject, "by_glob"));
	}
	r->saved.total = json_to_tally(total);
	r->saved.kept = json_to_tally(json_object_get(report, "after_filtering") ?: total);
	r->saved.measure = measure_of_field(member_string(report, "weight_field"));
	if (member_string(report, "weight_unit"))
		r->saved.measure = measure_in_unit(r->saved.measure.name,
						   member_string(report, "weight_unit"));
	r->saved.no_stack = member_flag(report, "no_frames");
	r->saved.filters = member_string(report, "filters");
	if (member_string(report, "ranked_by") == intern("weight"))
		r->saved.sort = MEASURE_SUM;
	r->saved.offsets = member_flag(report, "offsets");
	saved_report_end(&r->saved, r->ldr, r->model);
}

static void report_end(struct report *r)
{
	json_t *report = report_parse(r, &r->outer);
	struct loader *ldr = r->ldr;

	if (!report)
		return;
	if (member_id(report, "version") != 1) {
		input_fail(&ldr->in, -ENOTSUP,
			   "this JSON report is not of version 1; a newer trace-histogram may read it");
		model_clear(r->model);
	} else if (!json_object_get(report, "paths")) {
		input_fail(&ldr->in, -EINVAL, "this JSON has no 'paths'; a diff does not read back");
	} else {
		report_totals(r, report);
	}
	json_decref(report);
	model_merge(ldr->model, r->model);
	model_clear(r->model);
	ldr->found = true;
}

static void report_token(struct report *r, struct span token)
{
	bool opens = *token.ptr == '{' || *token.ptr == '[';
	bool closes = *token.ptr == '}' || *token.ptr == ']';

	if (*token.ptr == '[' && r->nesting == 1)
		r->in_paths = span_ends(span_between(r->outer.data, r->outer.data + r->outer.len),
					"\"paths\":");
	r->nesting += opens;
	if (r->in_paths && r->nesting > 2)
		buffer_add(&r->element, token.ptr, span_len(token));
	else if (!r->in_paths || *token.ptr != ',')
		buffer_add(&r->outer, token.ptr, span_len(token));
	if (!closes)
		return;
	r->nesting--;
	if (r->in_paths && r->nesting == 2)
		report_element(r);
	r->in_paths &= r->nesting > 1;
	if (!r->nesting)
		report_end(r);
}

static void report_line(struct report *r, struct span line)
{
	while (!span_empty(line) && !r->ldr->in.error) {
		struct span token = json_token(&line);

		if (is_blank(*token.ptr))
			continue;
		if (r->nesting || *token.ptr == '{') {
			report_token(r, token);
		} else if (!strchr("[,]", *token.ptr)) {
			/* Between reports, skip all but the brackets and commas of "jq -s". */
			loader_skip(r->ldr, token);
			return;
		}
	}
}

static void json_read(struct loader *ldr)
{
	struct report r = { ldr, model_new(ldr->model->by) };
	struct span line;

	ldr->in.max_line = MAX_JSON_LINE;
	while (input_line(&ldr->in, &line))
		report_line(&r, line);
	if (r.nesting)
		input_fail(&ldr->in, -EBADMSG, "this JSON report is cut short");
	model_merge(ldr->model, r.model);
	model_free(r.model);
	buffer_release(&r.outer);
	buffer_release(&r.element);
}
#else
static void json_read(struct loader *ldr)
{
	input_fail(&ldr->in, -ENOTSUP, "this build lacks jansson, which reads JSON");
}
#endif

static const struct reader json_reader = {
	.name	= "json",
	.magic	= json_magic,
	.probe	= json_probe,
	.read	= json_read,
	.summed	= true,
};

READER(json_reader);
