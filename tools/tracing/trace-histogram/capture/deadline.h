/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A process that ends the callpath tracer's counting on time, even while the tool
 * is stopped or blocked. The kernel's counts have no times, so they could not be
 * sorted out afterwards.
 */
#ifndef CAPTURE_DEADLINE_H
#define CAPTURE_DEADLINE_H

#include "base/util.h"

struct tracefs_instance;

/* Zeroed, there is none, and the last two calls do nothing. */
struct deadline {
	int pid;
	int timer;
};

/* Returns 0, or prints why not and returns -errno. */
int deadline_open(struct deadline *deadline, struct tracefs_instance *instance);
/* Switch the instance's tracing off when CLOCK_MONOTONIC reads @ns. */
void deadline_set(const struct deadline *deadline, u64 ns);
void deadline_close(struct deadline *deadline);

#endif /* CAPTURE_DEADLINE_H */
