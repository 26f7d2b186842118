/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A process that ends the kernel's counting when --duration is over, even if the tool
 * is stopped or blocked then. Counts have no times, so late hits could not be taken out.
 */
#ifndef CAPTURE_DEADLINE_H
#define CAPTURE_DEADLINE_H

#include "capture/session.h"

/* A zeroed one is no deadline. */
struct deadline {
	int pid;
	int timer;
};

/*
 * If @session has a duration, start the process, which will call @expire(@data).
 * Returns 0, or prints why not and returns -errno.
 */
int deadline_open(struct deadline *deadline, const struct session *session,
		  int (*expire)(void *data), void *data);
/* Start the clock. */
void deadline_start(const struct deadline *deadline, const struct session *session);
void deadline_close(struct deadline *deadline);

#endif /* CAPTURE_DEADLINE_H */
