/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks and CPUs a run traces. */
#ifndef HOST_TARGETS_H
#define HOST_TARGETS_H

#include "base/list.h"

/* With no command, pids or cgroups, every task is traced. The lists are borrowed. */
struct targets {
	int command;			/* a child of ours, traced from its exec on; or 0 */
	struct int_list pids;
	struct int_list filter_pids;	/* to leave out */
	struct str_list cgroups;
	struct int_list cpus;		/* empty for all */
};

/* Do the CPUs and processes exist? Returns 0, or prints which does not and returns -errno. */
int targets_check(const struct targets *targets);

/* Is the run limited to a command or to some pids, and the children that they start? */
static inline bool targets_are_tasks(const struct targets *targets)
{
	return targets->command || targets->pids.nr;
}

static inline bool targets_have_cpu(const struct targets *targets, int cpu)
{
	return !targets->cpus.nr || int_list_has(&targets->cpus, cpu);
}

/* Add the threads that they have now. If all have exited, says so and returns -ESRCH. */
int targets_threads(const struct targets *targets, struct int_list *tids);
/* Were pids given, and have all of those processes ended? */
bool targets_have_ended(const struct targets *targets);

#endif /* HOST_TARGETS_H */
