/* SPDX-License-Identifier: GPL-2.0 */
/* The kprobe events that stand for a session's functions on the perf backend. */
#ifndef CAPTURE_KPROBES_H
#define CAPTURE_KPROBES_H

#include "capture/session.h"

/* Make the event of @source, and load its format. Returns 0, or prints why not. */
int kprobes_create(struct session *session, struct event_source *source);
/* How often the probes could not fire. */
u64 kprobes_missed(const struct session *session);
/* Once all are created: warn of the places that could not be probed. */
void kprobes_tell_refused(struct session *session);
/* If removing them is going to take a while, say so. */
void kprobes_tell_removal(const struct session *session);
/* Does nothing if there is no such event. Close its perf events first. */
void kprobes_remove(struct event_source *source);

#endif /* CAPTURE_KPROBES_H */
