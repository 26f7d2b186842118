// SPDX-License-Identifier: GPL-2.0
/* The JSON lines of "trace --format json". They rank as its text does: see perftrace.c. */
#include "base/intern.h"
#include "read/reader.h"

/* The start of every event, which "jq" may have spread over lines. */
static bool starts_event(struct span text)
{
	static const char *const tokens[] = { "{", "\"version\"", ":", NULL, ",", "\"type\"" };

	for (size_t i = 0; i < ARRAY_SIZE(tokens); i++) {
		while (span_eat_blanks(&text) || span_eat(&text, "\n") || span_eat(&text, "\r"))
			;
		if (tokens[i] ? !span_eat(&text, tokens[i]) : span_empty(span_take(&text, is_digit)))
			return false;
	}
	return true;
}

static u64 events_probe(struct span window)
{
	struct span line;

	while (window_line(&window, &line)) {
		if (span_first(line) == '{' && starts_event(span_between(line.ptr, window.end)))
			return ~0ULL;
	}
	return 0;
}

#ifdef HAVE_JANSSON
#include "read/json_value.h"

struct events {
	struct source *src;
	u64 stackless;
	/* The lines so far of an object that has several. */
	char *text;
	size_t len;
	size_t max;
};

static u64 events_weight(struct source *src, const json_t *event)
{
	u64 weight;

	if (!src->load->weight ||
	    !member_number(json_object_get(event, "args"), src->load->weight, &weight))
		return 0;
	src->weighed = true;
	return weight;
}

static void events_count(struct events *e, const json_t *event, const char *type, const char *name)
{
	const json_t *frames = json_object_get(event, "frames");
	const struct frame *function = NULL;
	struct source *src = e->src;
	struct hit hit = {
		.cut = member_flag(event, "cut"),
		.task = { member_string(event, "comm"), member_id(event, "pid"),
			  member_id(event, "cpu") },
		.count = 1,
		.weight = events_weight(src, event),
	};

	if (!strcmp(type, "syscall"))
		hit.event = intern_printf("syscalls:sys_enter_%s", name);
	else if (!strcmp(type, "fault"))
		hit.event = strcmp(name, "majfault") ? "faults:minor" : "faults:major";
	else if (!strcmp(type, "function"))
		function = frame_named(name);
	else
		hit.event = name;

	for (size_t i = 0; i < json_array_size(frames) && !src->in.error; i++)
		source_push(src, json_to_frame(json_array_get(frames, i)));
	if (src->depth) {
		source_add(src, &hit);
		return;
	}
	e->stackless++;
	hit.frames = &function;
	hit.depth = !!function;
	if (!src->found)
		model_add(source_stackless(src, NULL), &hit);
}

/* False if @event is none of ours. */
static bool events_add(struct events *e, const json_t *event)
{
	const char *type = member_string(event, "type"), *name = member_string(event, "name");
	u64 count;

	if (!type || !name || !*name)
		return false;
	if (member_id(event, "version") != 1)
		input_fail(&e->src->in, -ENOTSUP,
			   "these events are not of version 1; a newer trace-histogram may read them");
	else if (!strcmp(type, "loss") && member_number(event, "count", &count))
		model_add_loss(e->src->model, span_all(span_of(name), is_word) ? name : LOSS_LOST,
			       NULL, count);
	else if (member_string(event, "state") != intern("continued"))
		events_count(e, event, type, name);
	return true;
}

static void events_drop_text(struct events *e)
{
	model_add_loss(e->src->model, LOSS_INCOMPLETE, NULL, !!e->len);
	e->len = 0;
}

static void events_line(struct events *e, struct span line)
{
	json_error_t error;
	json_t *event;

	if (span_starts(line, "{\"version\"") || e->len > MAX_LINE_LENGTH)
		events_drop_text(e);
	if (!e->len && span_first(line) != '{') {
		source_skip(e->src, line);
		return;
	}
	array_reserve(e->text, e->max, e->len + span_len(line) + 1);
	memcpy(e->text + e->len, line.ptr, span_len(line));
	e->len += span_len(line);
	if (span_last(line) != '}')
		return;

	/* jansson's integers are signed, and a field may use all 64 bits. */
	event = json_loadb(e->text, e->len, 0, &error);
	if (!event && json_error_code(&error) == json_error_numeric_overflow)
		event = json_loadb(e->text, e->len, JSON_DECODE_INT_AS_REAL, &error);
	if (!event && json_error_code(&error) == json_error_premature_end_of_input)
		return;
	if (!events_add(e, event))
		source_skip(e->src, line);
	json_decref(event);
	e->len = 0;
}

static void events_read(struct source *src)
{
	struct events e = { src };
	struct span line;

	while (input_line(&src->in, &line))
		events_line(&e, line);
	events_drop_text(&e);
	if (src->found)
		model_add_loss(src->model, LOSS_STACKLESS, NULL, e.stackless);
	free(e.text);
}
#else
static void events_read(struct source *src)
{
	input_fail(&src->in, -ENOTSUP, "this build lacks jansson, which reads JSON");
}
#endif

static const struct reader events_reader = {
	.name	= "events",
	.probe	= events_probe,
	.read	= events_read,
};
READER(events_reader);
