// SPDX-License-Identifier: GPL-2.0
/*
 * The formats of the tracepoints in a perf.data. Only a name and the place of one
 * number are needed, so they are read here: libtraceevent trusts its input.
 */
#include "base/bytes.h"
#include "base/intern.h"
#include "perf/recording.h"

static u64 number_after(struct span line, const char *label)
{
	u64 number = 0;

	line.ptr = span_find(line, label) ?: line.end;
	if (span_eat(&line, label))
		span_eat_dec(&line, &number);
	return min(number, ~0U);
}

/* "field:size_t bytes_req;	offset:24;	size:8;	signed:0;" */
static void take_field(struct span line, const char *wanted, struct entry_field *field)
{
	struct span declaration = bytes_until(&line, ';');
	u64 size = number_after(line, "size:");

	/* An array or a string has brackets. */
	if (span_chr(declaration, '[') || !span_is(span_take_last(&declaration, is_word), wanted))
		return;
	if (size == 1 || size == 2 || size == 4 || size == 8)
		*field = (struct entry_field){
			number_after(line, "offset:"), size, number_after(line, "signed:")
		};
}

static void take_format(struct recording *rec, struct span system, struct span text)
{
	struct span name = span_of("");
	struct entry_field field = {};
	u64 id = 0;

	while (!span_empty(text)) {
		struct span line = span_trim(bytes_until(&text, '\n'));

		if (span_eat(&line, "name: "))
			name = line;
		else if (span_eat(&line, "ID: "))
			span_eat_dec(&line, &id);
		else if (span_eat(&line, "field:") && rec->field)
			take_field(line, rec->field, &field);
	}
	for (size_t i = 0; id && i < rec->nr_events; i++) {
		struct recorded_event *event = rec->events[i];

		if (event->attr.type != PERF_TYPE_TRACEPOINT || event->attr.config != id)
			continue;
		event->field = field;
		event->name = event->name ?: intern_printf("%s:%s", intern_span(system),
							   intern_span(name));
	}
}

static void take_system(struct recording *rec, struct span system, struct span *bytes)
{
	for (u32 nr = bytes_u32(bytes); nr && !span_empty(*bytes); nr--)
		take_format(rec, system, bytes_take(bytes, bytes_u64(bytes)));
}

/* It is laid out like the start of a trace.dat of version 6. */
void recording_take_formats(struct recording *rec, struct span text)
{
	if (!span_eat(&text, "\x17\x08\x44tracing"))
		return;
	/* The version; the byte order, the sizes of a long and of a page; two headers. */
	bytes_until(&text, '\0');
	bytes_take(&text, 2 + sizeof(u32));
	for (int i = 0; i < 2; i++) {
		bytes_until(&text, '\0');
		bytes_take(&text, bytes_u64(&text));
	}
	take_system(rec, span_of("ftrace"), &text);
	for (u32 nr = bytes_u32(&text); nr && !span_empty(text); nr--)
		take_system(rec, bytes_until(&text, '\0'), &text);
}

bool entry_field_read(const struct entry_field *field, const struct sample *sample, u64 *value)
{
	union { u8 one; u16 two; u32 four; u64 eight; } number;

	if (!field->size || (u64)field->offset + field->size > sample->raw_size)
		return false;
	memcpy(&number, (const char *)sample->raw + field->offset, field->size);
	*value = field->size == 1 ? number.one : field->size == 2 ? number.two :
		 field->size == 4 ? number.four : number.eight;
	if (field->is_signed && *value >> (8 * field->size - 1))
		*value = 0;
	return true;
}
