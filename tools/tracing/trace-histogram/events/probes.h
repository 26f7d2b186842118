/* SPDX-License-Identifier: GPL-2.0 */
/* The kprobes that report path names, socket addresses, argv and new descriptors. */
#ifndef EVENTS_PROBES_H
#define EVENTS_PROBES_H

#include "capture/source.h"

/* The fields of the probes, in order. */
enum { PATH_RESULT, PATH_ADDRESS, PATH_TEXT };
enum { NEW_FD_NUMBER, NEW_FD_MAGIC, NEW_FD_INODE, NEW_FD_NAME };
enum { SOCKADDR_SIZE, SOCKADDR_BYTES };
enum { ARGV_COUNT, ARGV_COUNT_ON_STACK, ARGV_BYTES };

/* Each adds a source and returns it, or NULL if this kernel has no place for it. */
struct event_source *path_probe_add(struct session *session);
struct event_source *fd_probe_add(struct session *session);
struct event_source *argv_probe_add(struct session *session);
/* For the address that a call fills in. It has the fields of the next. */
struct event_source *peer_probe_add(struct session *session);
/* For @call, which is "bind", "connect" or "sendmsg". */
struct event_source *sockaddr_probe_add(struct session *session, const char *call);

/*
 * Once the session has created @probe, make calls whose outcome is known. These
 * return NULL if it reports them as they were, and else why it cannot be used.
 */
const char *path_probe_check(const struct event_source *probe);
const char *fd_probe_check(const struct event_source *probe);

#endif /* EVENTS_PROBES_H */
