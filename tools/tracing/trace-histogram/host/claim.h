/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which of the things in tracefs are ours, and whether their run still lives.
 *
 * A run names its instance and its group of probes trace_histogram_PID_RANDOM,
 * and first locks the byte of tracefs's README that those numbers select. The
 * kernel drops the lock when the run dies, however it dies, and every mount of
 * tracefs shows the same lock. So the test needs no pid, which could have been
 * reused or belong to another namespace.
 */
#ifndef HOST_CLAIM_H
#define HOST_CLAIM_H

#include "base/util.h"

#define CLAIM_PREFIX	"trace_histogram_"

/* Take the lock, once, and give this run's name. Returns 0, or prints why not. */
int claim_name(const char **name);
void claim_release(void);

struct sweep {
	/* Called with "instance" or "probe", for each one removed. May be NULL. */
	void (*removed)(const char *kind, const char *name);
	unsigned int nr_removed;
	unsigned int nr_live;
	unsigned int nr_failed;		/* each was warned of */
};

/* Remove what dead runs left. Returns 0, or prints why it could not look. */
int claim_sweep(struct sweep *sweep);

#endif /* HOST_CLAIM_H */
