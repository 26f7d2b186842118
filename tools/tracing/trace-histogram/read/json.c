// SPDX-License-Identifier: GPL-2.0
/*
 * Our own JSON reports, one or several. The elements of "paths" go to jansson
 * one at a time, so that memory follows the paths and not the text, and a
 * report that was cut still gives those before the cut.
 */
#include <limits.h>
#ifdef HAVE_JANSSON
#include <jansson.h>
#endif

#include "base/intern.h"
#include "read/reader.h"

/* "jq -c" makes one line of it all. */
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
struct text {
	char *data;
	size_t len;
	size_t capacity;
};

struct report {
	struct source *src;
	struct model *model;	/* its paths, until its version is known */
	struct text outer;	/* all but the elements of "paths" */
	struct text element;
	u64 listed;
	size_t nesting;
	bool in_paths;
};

static void text_append(struct text *text, const char *data, size_t len)
{
	array_reserve(text->data, text->capacity, text->len + len + 1);
	memcpy(text->data + text->len, data, len);
	text->len += len;
}

static json_t *report_parse(struct report *r, struct text *text)
{
	json_error_t error;
	json_t *value = json_loadb(text->data, text->len, 0, &error);

	if (!value)
		input_fail(&r->src->in, -EBADMSG, "bad JSON: %s", error.text);
	text->len = 0;
	return value;
}

static const char *get_string(const json_t *object, const char *key)
{
	const char *str = json_string_value(json_object_get(object, key));

	return str ? intern_unescaped(span_of(str)) : NULL;
}

/* jq writes a large count as a real. */
static bool get_number(const json_t *object, const char *key, u64 *number)
{
	const json_t *value = json_object_get(object, key);

	if (json_is_string(value))
		return span_to_hex(span_of(json_string_value(value)), number);
	if (!json_is_number(value) || json_number_value(value) < 0 ||
	    json_number_value(value) > 0x1p63)
		return false;
	*number = json_is_integer(value) ? (u64)json_integer_value(value) :
		  (u64)json_real_value(value);
	return true;
}

static int get_id(const json_t *object, const char *key)
{
	u64 id;

	return get_number(object, key, &id) && id <= INT_MAX ? (int)id : -1;
}

static bool get_flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

static const struct frame *get_frame(const json_t *object)
{
	struct frame frame = {
		.name = get_flag(object, "unnamed") ? NULL : get_string(object, "name"),
		.module = get_string(object, "module"),
		.file = get_string(object, "file"),
		.line = max(get_id(object, "line"), 0),
	};

	get_number(object, "address", &frame.address);
	get_number(object, "size", &frame.size);
	if (get_number(object, "offset", &frame.offset))
		frame.flags |= FRAME_HAS_OFFSET;
	if (get_number(object, "image_offset", &frame.image_offset))
		frame.flags |= FRAME_HAS_IMAGE_OFFSET;
	if (get_flag(object, "user"))
		frame.flags |= FRAME_USER;
	if (get_flag(object, "inlined"))
		frame.flags |= FRAME_INLINED;
	return frame_get(&frame);
}

/* @site is @path itself, or one of its "sites". */
static void report_add(struct report *r, const json_t *path, const json_t *site)
{
	const json_t *frames = json_object_get(site, "frames");
	struct source *src = r->src;
	struct hit hit = {
		.frames = src->frames,
		.cut = get_flag(site, "cut"),
		.task = { get_string(path, "comm"), get_id(path, "pid"), get_id(path, "cpu") },
	};

	if (!get_number(site, "hits", &hit.count) || !json_is_array(frames)) {
		input_fail(&src->in, -EBADMSG, "a path in this JSON report lacks 'hits' or 'frames'");
		return;
	}
	if (get_string(path, "kind") == intern("event"))
		hit.event = get_string(path, "subject");
	get_number(site, "weight", &hit.weight);
	src->weighed |= hit.weight > 0;
	for (size_t i = 0; i < json_array_size(frames) && !src->in.error; i++)
		source_push(src, get_frame(json_array_get(frames, i)));
	hit.depth = src->depth;
	src->depth = 0;
	if (!src->in.error)
		model_add(r->model, &hit);
	r->listed = add_sat(r->listed, hit.count);
}

static void report_element(struct report *r)
{
	json_t *path = report_parse(r, &r->element);
	const json_t *sites = json_object_get(path, "sites");

	if (path && !json_array_size(sites))
		report_add(r, path, path);
	for (size_t i = 0; i < json_array_size(sites); i++)
		report_add(r, path, json_array_get(sites, i));
	json_decref(path);
}

static void report_totals(struct report *r, const json_t *report)
{
	const json_t *losses = json_object_get(report, "losses");
	const char *field = get_string(report, "weight_field");
	const char *wanted = r->src->load->weight;
	u64 count;

	if (field && wanted && strcmp(field, wanted)) {
		input_fail(&r->src->in, -EINVAL, "this report's weights are sums of '%s', not of '%s'",
			   field, wanted);
		model_clear(r->model);
		return;
	}
	r->src->weighed |= !!field;
	r->model->weight_name = field;
	get_number(report, "idle", &r->model->idle);
	if (get_number(json_object_get(report, "total"), "hits", &count))
		model_add_loss(r->model, LOSS_UNLISTED, NULL, count - min(count, r->listed));
	for (size_t i = 0; i < json_array_size(losses); i++) {
		const json_t *loss = json_array_get(losses, i);

		if (get_string(loss, "name") && get_number(loss, "count", &count))
			model_add_loss(r->model, get_string(loss, "name"),
				       get_string(loss, "description"), count);
	}
}

static void report_end(struct report *r)
{
	json_t *report = report_parse(r, &r->outer);
	struct source *src = r->src;

	if (!report)
		return;
	if (get_id(report, "version") != 1) {
		input_fail(&src->in, -ENOTSUP,
			   "this JSON report is not of version 1; a newer trace-histogram may read it");
		model_clear(r->model);
	} else if (!json_object_get(report, "paths")) {
		input_fail(&src->in, -EINVAL, "this JSON has no 'paths'; a diff does not read back");
	} else {
		report_totals(r, report);
	}
	json_decref(report);
	model_merge(src->model, r->model);
	model_clear(r->model);
	src->found = true;
	r->listed = 0;
}

/* Take a string with its quotes, or one other character. */
static struct span next_token(struct span *line)
{
	const char *start = line->ptr, *p = start + 1;

	if (*start == '"') {
		while (p < line->end && *p != '"')
			p += *p == '\\' && p + 1 < line->end ? 2 : 1;
		p += p < line->end;
	}
	line->ptr = p;
	return span_between(start, p);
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
		text_append(&r->element, token.ptr, span_len(token));
	else if (!r->in_paths || *token.ptr != ',')
		text_append(&r->outer, token.ptr, span_len(token));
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
	while (!span_empty(line) && !r->src->in.error) {
		struct span token = next_token(&line);

		if (is_blank(*token.ptr))
			continue;
		if (r->nesting || *token.ptr == '{') {
			report_token(r, token);
		} else if (!strchr("[,]", *token.ptr)) {
			/* Between reports, all but the array of "jq -s" is prose. */
			source_skip(r->src, token);
			return;
		}
	}
}

static void json_read(struct source *src)
{
	struct report r = { src, model_new(src->model->by) };
	struct span line;

	src->in.max_line = MAX_JSON_LINE;
	while (input_line(&src->in, &line))
		report_line(&r, line);
	if (r.nesting)
		input_fail(&src->in, -EBADMSG, "this JSON report is cut short");
	model_merge(src->model, r.model);
	model_free(r.model);
	free(r.outer.data);
	free(r.element.data);
}
#else
static void json_read(struct source *src)
{
	input_fail(&src->in, -ENOTSUP, "this build lacks jansson, which reads JSON");
}
#endif

static const struct reader json_reader = {
	.name	= "json",
	.magic	= json_magic,
	.probe	= json_probe,
	.read	= json_read,
};
READER(json_reader);
