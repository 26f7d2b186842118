// SPDX-License-Identifier: GPL-2.0
#include "perf/rounds.h"

/* Some programs write no marks. This is twice what perf's rings hold on 64 CPUs. */
#define MAX_ROUND_SIZE	(64UL << 20)

struct held_record {
	u64 time;
	u64 round;
	u32 offset;
	bool is_sample;
	struct recorded_event *event;
};

void rounds_add(struct rounds *r, struct recorded_event *event,
		const struct perf_event_header *record)
{
	struct buffer *bytes = &r->bytes[r->number % 2];
	u64 time = record_time(&event->attr, record);

	if (!time) {
		r->deliver(r->data, event, record, time);
		return;
	}
	if (r->nr == r->capacity)
		array_reserve(r->held, r->capacity, r->nr + 1);
	r->held[r->nr++] = (struct held_record){
		time, r->number, bytes->len, record->type == PERF_RECORD_SAMPLE, event
	};
	memcpy(buffer_room(bytes, record->size + sizeof(u64)), record, record->size);
	bytes->len += (record->size + sizeof(u64) - 1) & ~(sizeof(u64) - 1);
	r->newest = max(r->newest, time);
	if (bytes->len > MAX_ROUND_SIZE)
		rounds_next(r);
}

static int compare_records(const void *left, const void *right)
{
	const struct held_record *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	if (a->round != b->round)
		return a->round < b->round ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

static bool needs_sorting(const struct rounds *r, u64 until)
{
	bool in_order = true, only_samples = true;

	for (size_t i = 0; i < r->nr; i++) {
		in_order &= !i || r->held[i - 1].time <= r->held[i].time;
		only_samples &= r->held[i].is_sample || r->held[i].time > until;
	}
	return !in_order && !only_samples;
}

static void deliver_until(struct rounds *r, u64 until)
{
	size_t kept = 0;

	if (needs_sorting(r, until))
		qsort(r->held, r->nr, sizeof(*r->held), compare_records);
	for (size_t i = 0; i < r->nr; i++) {
		const struct held_record *held = &r->held[i];
		const void *record = r->bytes[held->round % 2].data + held->offset;

		if (held->time > until)
			r->held[kept++] = *held;
		else
			r->deliver(r->data, held->event, record, held->time);
	}
	r->nr = kept;
}

void rounds_next(struct rounds *r)
{
	deliver_until(r, r->settled);
	r->settled = r->newest;
	r->bytes[++r->number % 2].len = 0;
}

void rounds_flush(struct rounds *r)
{
	deliver_until(r, ~0ULL);
}

void rounds_release(struct rounds *r)
{
	buffer_release(&r->bytes[0]);
	buffer_release(&r->bytes[1]);
	free(r->held);
}
