// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/diag.h"
#include "capture/deadline.h"
#include "capture/tracing.h"

#define NS_PER_S	1000000000ULL

static void keep_deadline(int timer, struct tracefs_instance *instance, int parent)
{
	u64 expiries;

	/* Out of the reach of Ctrl-Z, and of a signal sent to the tool by its name. */
	setsid();
	prctl(PR_SET_NAME, "th-deadline");
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(EXIT_FAILURE);
	while (read(timer, &expiries, sizeof(expiries)) < 0) {
		if (errno != EINTR)
			_exit(EXIT_FAILURE);
	}
	_exit(!!tracing_write(instance, "tracing_on", "0"));
}

int deadline_open(struct deadline *deadline, struct tracefs_instance *instance)
{
	int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), parent = getpid();
	int pid = timer < 0 ? -1 : fork(), err = errno;

	if (pid < 0) {
		diag_error("cannot start the process that keeps --duration: %s", strerror(err));
		return -err;
	}
	if (!pid)
		keep_deadline(timer, instance, parent);
	*deadline = (struct deadline){ pid, timer };
	return 0;
}

void deadline_set(const struct deadline *deadline, u64 ns)
{
	struct itimerspec when = { .it_value = { ns / NS_PER_S, ns % NS_PER_S } };

	if (deadline->pid)
		timerfd_settime(deadline->timer, TFD_TIMER_ABSTIME, &when, NULL);
}

void deadline_close(struct deadline *deadline)
{
	if (!deadline->pid)
		return;
	kill(deadline->pid, SIGKILL);
	waitpid(deadline->pid, NULL, 0);
	close(deadline->timer);
	deadline->pid = 0;
}
