/* SPDX-License-Identifier: GPL-2.0 */
/* Processes and threads, as /proc shows them. A thread's id will do for any @pid. */
#ifndef HOST_PROC_H
#define HOST_PROC_H

#include "base/list.h"

struct proc_stat {
	const char *comm;	/* interned */
	char state;
	int parent;
	u64 start;		/* in clock ticks since boot */
};

/* Does /proc show our PID namespace? If not, its pids are not ours. */
bool proc_is_ours(void);
bool in_initial_pid_namespace(void);
/* The pid that the kernel gave out last, or 0. */
int proc_last_pid(void);

/* "/proc/PID/" and what @fmt gives. The string lasts until the next call. */
__printf(2, 3) const char *proc_path(int pid, const char *fmt, ...);
/* The last number on the line of /proc/PID/@file that begins with @key, or -1. */
long proc_number(int pid, const char *file, const char *key);
/* Its name, interned; NULL if it has gone. */
const char *proc_comm(int pid);
/* Returns false if the task has gone. */
bool proc_stat(int pid, struct proc_stat *stat);

/* These append to the list, and return false if /proc has no such process. */
bool proc_processes(struct int_list *pids);
bool proc_threads(int pid, struct int_list *tids);
bool proc_descriptors(int pid, struct int_list *fds);
/* Fill @pids with all processes, and return their stats to be freed: zeroes for those gone. */
struct proc_stat *proc_stat_all(struct int_list *pids);
/* Add the children of the processes in @pids, and theirs. */
void proc_add_descendants(struct int_list *pids);

bool proc_has_ended(int pid);
/* The thread whose folder shows the process's root: @pid, unless it ended before the others. */
int proc_live_thread(int pid);

#endif /* HOST_PROC_H */
