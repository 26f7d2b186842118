// SPDX-License-Identifier: GPL-2.0
#include <signal.h>

#include "base/signals.h"

static const int caught[] = { SIGINT, SIGTERM, SIGHUP, SIGUSR1 };
static int stop_requests;
static int report_request;
static unsigned int holds;
static sigset_t mask_before_hold;

static void on_signal(int sig)
{
	if (sig == SIGUSR1)
		__atomic_store_n(&report_request, 1, __ATOMIC_RELAXED);
	else if (sig != SIGPIPE && sig != SIGXFSZ)
		__atomic_add_fetch(&stop_requests, 1, __ATOMIC_RELAXED);
}

void signals_catch(void)
{
	struct sigaction action = { .sa_handler = on_signal }, old;

	for (size_t i = 0; i < ARRAY_SIZE(caught); i++) {
		/* Obey nohup. */
		if (caught[i] == SIGHUP && !sigaction(SIGHUP, NULL, &old) &&
		    old.sa_handler == SIG_IGN)
			continue;
		sigaction(caught[i], &action, NULL);
	}
}

void signals_survive_pipe(void)
{
	struct sigaction action = { .sa_handler = on_signal };

	sigaction(SIGPIPE, &action, NULL);
	sigaction(SIGXFSZ, &action, NULL);
}

int signals_stop_requested(void)
{
	return __atomic_load_n(&stop_requests, __ATOMIC_RELAXED);
}

bool signals_report_requested(void)
{
	return __atomic_load_n(&report_request, __ATOMIC_RELAXED);
}

bool signals_take_report_request(void)
{
	return __atomic_exchange_n(&report_request, 0, __ATOMIC_RELAXED);
}

void signals_hold(void)
{
	sigset_t set;

	if (holds++)
		return;
	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		sigaddset(&set, caught[i]);
	sigprocmask(SIG_BLOCK, &set, &mask_before_hold);
}

void signals_resume(void)
{
	if (!--holds)
		sigprocmask(SIG_SETMASK, &mask_before_hold, NULL);
}
