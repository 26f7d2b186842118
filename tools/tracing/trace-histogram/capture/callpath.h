/* SPDX-License-Identifier: GPL-2.0 */
/* The callpath backend: the kernel counts, in an instance of our own. */
#ifndef CAPTURE_CALLPATH_H
#define CAPTURE_CALLPATH_H

#include "capture/session.h"

/* Does the running kernel have the tracer? */
bool callpath_available(void);
/* What about @session the tracer cannot serve, or NULL. */
const char *callpath_obstacle(const struct session *session);

/* These return 0, or print why not and return -errno. Set all up, stopped. */
int callpath_open(struct session *session);
int callpath_start(struct callpath *callpath);
/* Move the counts into the model if the table is filling up. */
int callpath_tend(struct callpath *callpath);
/* Move them now. */
int callpath_drain(struct callpath *callpath);
int callpath_stop(struct callpath *callpath);
void callpath_close(struct callpath *callpath);

#endif /* CAPTURE_CALLPATH_H */
