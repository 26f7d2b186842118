/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Putting the records of a perf.data in the order of their times. perf empties
 * one CPU's ring after another, and marks the end of each such round. No record
 * of a round is older than the newest of the round before the last, so two
 * rounds are all that need to be held.
 */
#ifndef PERF_ROUNDS_H
#define PERF_ROUNDS_H

#include "base/buffer.h"
#include "perf/recording.h"

/* Set the first two, and zero the rest. */
struct rounds {
	/* Samples may come out of order, but never around a record of another kind. */
	void (*deliver)(void *data, struct recorded_event *event,
			const struct perf_event_header *record, u64 time);
	void *data;

	/* Private. */
	struct buffer bytes[2];		/* of even and of odd rounds */
	struct held_record *held;
	size_t nr;
	size_t capacity;
	u64 number;
	u64 newest;
	u64 settled;			/* @newest at the end of the last round */
};

/* @record is copied. One with no time is delivered at once. */
void rounds_add(struct rounds *r, struct recorded_event *event,
		const struct perf_event_header *record);
void rounds_next(struct rounds *r);
/* Deliver all that is held. */
void rounds_flush(struct rounds *r);
void rounds_release(struct rounds *r);

#endif /* PERF_ROUNDS_H */
