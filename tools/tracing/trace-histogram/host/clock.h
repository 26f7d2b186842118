/* SPDX-License-Identifier: GPL-2.0 */
/* The system's clocks, in nanoseconds. */
#ifndef HOST_CLOCK_H
#define HOST_CLOCK_H

#include <time.h>
#include <unistd.h>

#include "base/util.h"

#define NS_PER_S	1000000000ULL
#define TIME_NEVER	(~0ULL)

static inline s64 timespec_ns(struct timespec time)
{
	return time.tv_sec * NS_PER_S + time.tv_nsec;
}

static inline s64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return timespec_ns(now);
}

/* The length of a clock tick, in which /proc gives times. */
static inline u64 tick_ns(void)
{
	return NS_PER_S / sysconf(_SC_CLK_TCK);
}

/* What the wall clock read when @clock read @time. */
static inline s64 clock_to_wall(clockid_t clock, u64 time)
{
	s64 age = clock_ns(clock) - time;

	return clock_ns(CLOCK_REALTIME) - age;
}

#endif /* HOST_CLOCK_H */
