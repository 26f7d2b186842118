/* SPDX-License-Identifier: GPL-2.0 */
/* Burning time in a function that a profile should name. */
#ifndef SPIN_H
#define SPIN_H

#include <stdlib.h>
#include <time.h>

#define NOINLINE	__attribute__((noipa))

/* Under emulation, about a millisecond. */
#define SPIN_UNIT	200000

static inline __attribute__((always_inline)) void spin(long units)
{
	for (volatile long i = 0; i < units * SPIN_UNIT; i++)
		;
}

/* Has the process had less CPU time than @ms, given as text? */
static inline int time_left(const char *ms)
{
	static clock_t start;

	start = start ?: clock();
	return clock() - start < atol(ms) * (CLOCKS_PER_SEC / 1000);
}

#endif /* SPIN_H */
