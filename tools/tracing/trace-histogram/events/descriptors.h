/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names of each process's file descriptors. By the time we read an event, its
 * descriptor may be closed or reused. So /proc is read once at the start, and
 * the tables are then updated from the traced calls.
 */
#ifndef EVENTS_DESCRIPTORS_H
#define EVENTS_DESCRIPTORS_H

#include "events/idmap.h"
#include "events/name.h"

/* A zeroed one is empty, and never looks in /proc. */
struct descriptors {
	struct idmap processes;
	bool use_proc;
	/* Every new descriptor is reported, so one that a table lacks is closed. */
	bool sees_all;
};

/* Forget everything. */
void descriptors_clear(struct descriptors *fds);
/* Read the descriptors of @pid from /proc, or those of every process if it is -1. */
void descriptors_scan(struct descriptors *fds, int pid);

/* NULL if it is not known. The caller gets no reference. */
struct name *descriptors_find(struct descriptors *fds, int pid, int fd);
/* Takes over the reference to @name, which may be NULL. */
void descriptors_set(struct descriptors *fds, int pid, int fd, struct name *name);
void descriptors_close(struct descriptors *fds, int pid, u32 first, u32 last);

void descriptors_fork(struct descriptors *fds, int parent, int child);
void descriptors_exit(struct descriptors *fds, int pid);

#endif /* EVENTS_DESCRIPTORS_H */
