/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One run, from the choice of a backend to the clean-up.
 *
 *	run = run_new(&opts);				// catches SIGINT, SIGTERM, SIGHUP
 *	run->session.model = model;
 *	err = run_add_sources(run) ?: run_start(run);
 *	while (run_poll(run, 1000))
 *		;
 *	err = run_stop(run);
 *	... write the report ...
 *	run_free(run);					// may be slow, so do it last
 *
 * Calls that fail print why and return -errno; run_exit_status() turns that into an
 * exit status. Ctrl-C during set-up gives -EINTR and no message, and the command then
 * writes an empty report. run_free() undoes whatever was done, and so does exit().
 * There is one run at a time.
 */
#ifndef CAPTURE_RUN_H
#define CAPTURE_RUN_H

#include "capture/backend.h"
#include "capture/child.h"

struct run {
	struct session session;

	/* May be set before starting. */
	bool mute_command;		/* keep the command off the terminal */
	int wake_fd;			/* run_poll() returns when it is readable; or -1 */

	/* Set by starting. */
	const struct backend *backend;
	struct child child;		/* its pid is 0 without a command */

	/* Private. */
	void *state;			/* the backend's */
	int child_fd;
	u64 checked_ms;
	bool running;
	bool ftrace_was_off;
	int error;
};

/* @opts must outlive the run. */
struct run *run_new(const struct capture_opts *opts);
void run_free(struct run *run);

/* Add all that -l, -e and -F name. */
int run_add_sources(struct run *run);
int run_start(struct run *run);
/*
 * Wait for at most @timeout_ms, and pass on what has come. Returns false once
 * the run is over: by a signal, --duration, --max-events, the end of the
 * command or of all of --pid, session_end() or an error.
 */
bool run_poll(struct run *run, int timeout_ms);
/* Bring the model up to date now; run_poll() does so only when it must. */
void run_sync(struct run *run);
/* Forget all that was counted. */
void run_clear(struct run *run);
/* Stop counting, pass on the rest, and end the command. Returns the run's error, if any. */
int run_stop(struct run *run);

int run_exit_status(int err);

#endif /* CAPTURE_RUN_H */
