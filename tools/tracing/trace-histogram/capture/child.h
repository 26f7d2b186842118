/* SPDX-License-Identifier: GPL-2.0 */
/* The traced command. It is forked early, and waits until all is set up. */
#ifndef CAPTURE_CHILD_H
#define CAPTURE_CHILD_H

#include "base/util.h"

/* A zeroed one stands for no command. */
struct child {
	int pid;
	const char *name;
	int channel;		/* tells it to go, and us why it could not; -1 once used */
	bool stopped;
	bool reaped;
	int status;
};

/* These print their errors, and return 0 or -errno. @mute puts /dev/null for terminals. */
int child_fork(struct child *child, char **argv, bool mute);
int child_exec(struct child *child);

bool child_has_ended(struct child *child);
/* If it has failed, warn of that. If it still runs, send it and its descendants SIGTERM. */
void child_stop(struct child *child);
/* The same, and SIGKILL if it has not ended after a few seconds. */
void child_finish(struct child *child);

#endif /* CAPTURE_CHILD_H */
