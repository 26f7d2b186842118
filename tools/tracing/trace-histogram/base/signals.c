// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/signals.h"

/* Counted in CPU time, so that a busy machine does not set the watchdog off. */
#define WATCHDOG_SECONDS	4

static const int caught[] = { SIGINT, SIGTERM, SIGHUP, SIGUSR1 };
static int stop_requests;
static int report_request;
static bool hurried;
static bool watched;
static unsigned int holds;
static sigset_t mask_before_hold;

static void watchdog_set(int seconds)
{
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_sec = seconds }, NULL);
}

static void on_watchdog(int sig)
{
	static const char text[] = "trace-histogram: stopped in mid-input, with no report\n";

	(void)!write(STDERR_FILENO, text, sizeof(text) - 1);
	_exit(EXIT_FAILURE);
}

static void on_stop(int sig)
{
	bool again = __atomic_fetch_add(&stop_requests, 1, __ATOMIC_RELAXED);

	if ((again || sig != SIGINT) && !__atomic_exchange_n(&hurried, true, __ATOMIC_RELAXED) &&
	    __atomic_load_n(&watched, __ATOMIC_RELAXED))
		watchdog_set(WATCHDOG_SECONDS);
}

static void on_signal(int sig)
{
	if (sig == SIGUSR1)
		__atomic_store_n(&report_request, 1, __ATOMIC_RELAXED);
	else if (sig != SIGPIPE && sig != SIGXFSZ)
		on_stop(sig);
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

bool signals_hurried(void)
{
	return __atomic_load_n(&hurried, __ATOMIC_RELAXED);
}

void signals_watch(bool on)
{
	signal(SIGVTALRM, on_watchdog);
	__atomic_store_n(&watched, on, __ATOMIC_RELAXED);
	watchdog_set(on && signals_hurried() ? WATCHDOG_SECONDS : 0);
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
