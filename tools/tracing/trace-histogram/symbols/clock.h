/* SPDX-License-Identifier: GPL-2.0 */
/* Comparing the times of samples with those of files. */
#ifndef SYMBOLS_CLOCK_H
#define SYMBOLS_CLOCK_H

#include <time.h>

#include "base/util.h"

#define TIME_NEVER	(~0ULL)

static inline s64 timespec_ns(struct timespec time)
{
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static inline s64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return timespec_ns(now);
}

/* What the wall clock read when @clock read @time. */
static inline s64 clock_to_wall(clockid_t clock, u64 time)
{
	s64 age = clock_ns(clock) - time;

	return clock_ns(CLOCK_REALTIME) - age;
}

#endif /* SYMBOLS_CLOCK_H */
