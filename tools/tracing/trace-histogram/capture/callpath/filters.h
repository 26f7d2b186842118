/* SPDX-License-Identifier: GPL-2.0 */
/* Telling a tracing instance which functions, events, tasks and CPUs to count. */
#ifndef CAPTURE_CALLPATH_FILTERS_H
#define CAPTURE_CALLPATH_FILTERS_H

#include "capture/session.h"

struct tracefs_instance;

/* @helper is another process of the tool's, to leave out, or 0. Returns 0, or prints why not. */
int filters_set(struct tracefs_instance *instance, struct session *session, int helper);

#endif /* CAPTURE_CALLPATH_FILTERS_H */
