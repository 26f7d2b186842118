/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of threads: their names, and whether they are traced. */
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

/* A thread passes its marks on to all that it starts. */
enum task_mark {
	TASK_FOLLOWED	= BIT(0),
	TASK_EXCLUDED	= BIT(1),
};

void tasks_mark(struct tasks *tasks, int tid, unsigned int marks);
/* Mark the threads that @pid has now. */
void tasks_mark_process(struct tasks *tasks, int pid, unsigned int marks);
unsigned int tasks_marks(const struct tasks *tasks, int tid);
/* The process of @tid, as its records gave it; else @tid. */
int tasks_pid(const struct tasks *tasks, int tid);

/* The time now, as /proc gives that of a process's start. */
u64 tasks_ticks(void);
/* Records of forks were missed: pass the marks on to what has started @since then, and lives. */
void tasks_adopt(struct tasks *tasks, u64 since);

/* Add the threads of @pid to @tids. Returns false if there is no such process. */
bool process_threads(int pid, struct int_list *tids);
bool process_has_ended(int pid);
/* Add the children of the processes in @pids, and theirs. */
void process_descendants(struct int_list *pids);
bool in_initial_pid_namespace(void);
/* Does /proc show our PID namespace? */
bool proc_is_ours(void);

#endif /* CAPTURE_TASKS_H */
