// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/diag.h"
#include "capture/deadline.h"

static void wait_for_deadline(int timer, int parent)
{
	u64 expiries;

	/* Its own session and name keep Ctrl-Z and 'pkill -STOP trace-histogram' away. */
	setsid();
	prctl(PR_SET_NAME, "th-deadline");
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(EXIT_FAILURE);
	while (read(timer, &expiries, sizeof(expiries)) < 0) {
		if (errno != EINTR)
			_exit(EXIT_FAILURE);
	}
}

int deadline_open(struct deadline *deadline, const struct session *session,
		  int (*expire)(void *data), void *data)
{
	int parent = getpid(), timer, pid, err;

	if (!session->opts->duration_ms)
		return 0;
	timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	pid = timer < 0 ? -1 : fork();
	if (pid < 0) {
		err = errno;
		diag_error("cannot start the process that keeps --duration: %s", strerror(err));
		return -err;
	}
	if (!pid) {
		wait_for_deadline(timer, parent);
		_exit(!!expire(data));
	}
	*deadline = (struct deadline){ pid, timer };
	return 0;
}

void deadline_start(const struct deadline *deadline, const struct session *session)
{
	u64 ms = session->opts->duration_ms;
	struct itimerspec when = { .it_value = { ms / 1000, ms % 1000 * 1000000 } };

	if (deadline->pid)
		timerfd_settime(deadline->timer, 0, &when, NULL);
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
