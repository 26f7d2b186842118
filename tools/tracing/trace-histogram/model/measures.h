/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is counted on a path: its hits, and the sum of one value that each hit
 * brings, such as the field that --weight names. All code that counts, merges
 * or compares paths does so through the functions here.
 */
#ifndef MODEL_MEASURES_H
#define MODEL_MEASURES_H

#include "base/util.h"

struct measures {
	u64 hits;
	u64 sum;
};

/* What to rank by. */
enum measure_key {
	MEASURE_HITS,
	MEASURE_SUM,
};

/* As pprof spells them. One of its profiles may bring any other. */
#define UNIT_BYTES		"bytes"
#define UNIT_NANOSECONDS	"nanoseconds"
#define UNIT_MICROSECONDS	"microseconds"

/* What the values are. A model has one for all its paths. */
struct measure {
	const char *name;	/* interned; NULL if hits bring no value */
	const char *unit;	/* interned; NULL for plain numbers */
};

/* The name of values whose field is not known, or not the same throughout. */
#define MEASURE_UNNAMED	"weight"

/* The measure of an event's @field, which may be NULL. */
struct measure measure_of_field(const char *field);
/* @unit may be NULL, or pprof's "count", for none. */
struct measure measure_in_unit(const char *name, const char *unit);
/* What to put behind a bare value: "size", "bytes_req", "bytes of alloc_space". */
const char *measure_title(const struct measure *measure);

/* How a unit grows: each of its names is @step times the one before. */
struct scale {
	const char *unit;
	u32 step;
	u32 exact_below;	/* such a value keeps the first name, and all its digits */
	const char *names[7];	/* ends with NULL */
};

/* NULL if @measure has no unit, or one that we do not know. */
const struct scale *measure_scale(const struct measure *measure);

struct amount {
	char text[24];
};

/* @value for people: "512 B", "1.17 MiB", "23.4 ms". Without a scale, just the number. */
struct amount measure_amount(const struct measure *measure, u64 value);

/* The measures of several paths together. */
struct tally {
	struct measures measures;
	u64 paths;
};

static inline void measures_add(struct measures *to, const struct measures *from)
{
	to->hits = add_sat(to->hits, from->hits);
	to->sum = add_sat(to->sum, from->sum);
}

/* Add one hit that brings @value. */
static inline void measures_count(struct measures *to, u64 value)
{
	measures_add(to, &(struct measures){ 1, value });
}

static inline u64 measures_get(const struct measures *measures, enum measure_key key)
{
	return key == MEASURE_SUM ? measures->sum : measures->hits;
}

static inline void tally_add(struct tally *tally, const struct measures *measures, u64 paths)
{
	measures_add(&tally->measures, measures);
	tally->paths = add_sat(tally->paths, paths);
}

#endif /* MODEL_MEASURES_H */
