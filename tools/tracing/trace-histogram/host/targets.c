// SPDX-License-Identifier: GPL-2.0
#include "base/diag.h"
#include "host/cpus.h"
#include "host/proc.h"
#include "host/targets.h"

static int check_pids(const struct targets *targets)
{
	if ((targets->pids.nr || targets->filter_pids.nr) && !proc_is_ours()) {
		diag_error("pids cannot be used here: /proc belongs to another PID namespace; mount this one's, as 'unshare --mount-proc' does");
		return -ESRCH;
	}
	for (size_t i = 0; i < targets->pids.nr; i++) {
		if (!proc_has_ended(targets->pids.items[i]))
			continue;
		diag_error("--pid: there is no process %d%s", targets->pids.items[i],
			   in_initial_pid_namespace() ? "" : " in this PID namespace");
		return -ESRCH;
	}
	for (size_t i = 0; i < targets->filter_pids.nr; i++) {
		if (proc_has_ended(targets->filter_pids.items[i]))
			diag_warning("--filter-pids: there is no process %d",
				     targets->filter_pids.items[i]);
	}
	return 0;
}

int targets_check(const struct targets *targets)
{
	return cpus_check_online(&targets->cpus) ?: check_pids(targets);
}

int targets_threads(const struct targets *targets, struct int_list *tids)
{
	struct int_list threads = {};

	if (targets->command)
		int_list_add(tids, targets->command);
	for (size_t i = 0; i < targets->pids.nr; i++)
		proc_threads(targets->pids.items[i], &threads);
	/* Two of the pids may be threads of one process. */
	for (size_t i = 0; i < threads.nr; i++)
		int_list_add(tids, threads.items[i]);
	free(threads.items);
	if (tids->nr || !targets->pids.nr)
		return 0;
	diag_error("--pid: the processes have exited");
	return -ESRCH;
}

bool targets_have_ended(const struct targets *targets)
{
	for (size_t i = 0; i < targets->pids.nr; i++) {
		if (!proc_has_ended(targets->pids.items[i]))
			return false;
	}
	return targets->pids.nr;
}
