/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of threads: their names, and whether they are left out. */
#ifndef CAPTURE_TASKS_H
#define CAPTURE_TASKS_H

#include "base/arena.h"
#include "base/hash.h"
#include "capture/options.h"
#include "capture/sample.h"

/* Zeroed, it knows none. */
struct tasks {
	struct hash_table threads;
	struct arena arena;
};

void tasks_release(struct tasks *tasks);
/* Learn the names of the threads of @pid, or of all if it is -1, before they can exit. */
void tasks_scan(struct tasks *tasks, int pid);
void tasks_update(struct tasks *tasks, const struct sideband *record);
/* Interned, and never NULL. */
const char *tasks_comm(struct tasks *tasks, int tid);

/* Leave out @pid's threads, and what they start from now on. */
void tasks_exclude(struct tasks *tasks, int pid);
bool tasks_excluded(const struct tasks *tasks, int tid);

/* Add the threads of @pid to @tids. Returns false if there is no such process. */
bool process_threads(int pid, struct int_list *tids);
bool process_has_ended(int pid);
/* Add the children of the processes in @pids, and theirs. */
void process_descendants(struct int_list *pids);
bool in_initial_pid_namespace(void);
/* Does /proc show our PID namespace? */
bool proc_is_ours(void);

#endif /* CAPTURE_TASKS_H */
