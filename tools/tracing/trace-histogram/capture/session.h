/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One run: its sources, its targets, the command, and the clean-up.
 *
 *	session = session_new(&opts);			// catches SIGINT, SIGTERM, SIGHUP
 *	err = sources_add_requested(session);		// capture/source.h
 *	session->model = model;
 *	err = session_start_counting(session);		// or session_start(session, consumer)
 *	while (session_poll(session, 1000))
 *		;
 *	err = session_stop(session);
 *	... write the report ...
 *	session_free(session);				// may be slow, so do it last
 *
 * Calls that fail print why and return -errno; session_exit_status() turns that
 * into an exit status. Ctrl-C during set-up is -EINTR, in silence, which calls
 * for the (empty) report. session_free() undoes whatever was done, and exit()
 * does it too. There is one session at a time.
 */
#ifndef CAPTURE_SESSION_H
#define CAPTURE_SESSION_H

#include <errno.h>

#include "capture/child.h"
#include "capture/deadline.h"
#include "capture/repeats.h"
#include "capture/sample.h"
#include "capture/source.h"
#include "capture/tasks.h"
#include "model/model.h"

/* The error that means wrong usage. */
#define EUSAGE	EDOM

struct tep_handle;
struct tracefs_instance;

/* Adds to the frames that counting finds by itself. Embed it; any call may be NULL. */
struct resolver {
	/* The side-band is on and the sources are not: the time to read /proc. */
	void (*start)(struct resolver *resolver);
	/* Every record, in time order with the samples. Mappings are among them. */
	void (*sideband)(struct resolver *resolver, const struct sideband *record);
	/*
	 * Called for each sample. @hit has the kernel frames, in an array with room
	 * for SAMPLE_MAX_FRAMES; append the user frames, and change what you like.
	 */
	void (*resolve)(struct resolver *resolver, const struct sample *sample, struct hit *hit);
};

/* Extends every command that captures. Each is one file. All calls are optional. */
struct session_plugin {
	/* Take over an argument of -l. Returns 1 if it did, 0 to pass, or -errno. */
	int (*add_functions)(struct session *session, const char *spec);
	/*
	 * The sources are known, and the backend is not. May change the sources,
	 * and set resolver, needs_perf and needs_callpath.
	 */
	int (*prepare)(struct session *session);
	/*
	 * The backend is chosen and set up, but nothing fires yet. On the callpath
	 * backend, session->instance exists: a SOURCE_TIMER is switched on here.
	 */
	int (*setup)(struct session *session);
	/* Callpath backend: each drained path, as the filter in read/load.h. */
	bool (*drained)(struct session *session, struct hit *hit, struct span fields);
	/* In each session_poll(), once what has come is passed on. An error ends the run. */
	int (*tick)(struct session *session);
	/* Nothing fires any more, and all has been read. */
	void (*stopped)(struct session *session);
	/* Called whatever came before, ahead of the instance's removal. */
	void (*release)(struct session *session);
};

#define SESSION_PLUGIN(row)	TABLE_ROW(session_plugins, row)

extern const struct session_plugin *const __start_session_plugins[] ATTRIBUTE(weak);
extern const struct session_plugin *const __stop_session_plugins[] ATTRIBUTE(weak);

#define for_each_plugin(row) \
	for (const struct session_plugin *const *row = __start_session_plugins; \
	     row < __stop_session_plugins; row++)

struct session {
	const struct capture_opts *opts;
	struct event_source **sources;
	size_t nr_sources;
	struct tep_handle *tep;

	/* May be set before starting. */
	struct model *model;		/* NULL unless counting */
	struct resolver *resolver;	/* on the callpath backend it gets the side-band only */
	const char *needs_perf;		/* what the callpath backend cannot serve: "--lines" */
	const char *needs_callpath;	/* and the reverse: an option */
	bool mute_command;		/* keep the command off the terminal */
	int wake_fd;			/* session_poll() returns when it is readable; or -1 */
	bool user_quit;			/* set at any time: someone waits for us to exit */

	/* Set by starting. */
	enum backend_choice backend;
	struct tracefs_instance *instance;	/* the callpath backend's */
	struct consumer *consumer;
	struct child child;		/* its pid is 0 without a command */
	struct tasks tasks;
	struct repeats repeats;
	struct deadline deadline;	/* the callpath backend's */
	struct int_list online;		/* CPUs, at the start */
	struct int_list cpus;		/* those of them that are traced */
	u64 start_ms;
	u64 enabled_ns;			/* from then on, every source fires */
	u64 deadline_ns;		/* hits after it do not count */
	u64 drained_ns;			/* when the last whole drain began, or 0 */
	u64 nr_events;			/* taken by session_take_event() */

	/* Private. */
	size_t max_sources;
	struct event_source *plain_functions;
	struct counter *counter;
	struct perf *perf;
	struct callpath *callpath;
	int child_fd;
	u64 checked_ms;
	bool running;
	bool ftrace_was_off;
	bool ended;
	int error;
};

/* @opts must outlive the session. */
struct session *session_new(const struct capture_opts *opts);
void session_free(struct session *session);

/* Hand every sample to @consumer. This always takes the perf backend. */
int session_start(struct session *session, struct consumer *consumer);
/* Count paths into session->model, on whichever backend suits. */
int session_start_counting(struct session *session);

/*
 * Wait for at most @timeout_ms, and pass on what has come. Returns false once
 * the run is over: by a signal, --duration, --max-events, the end of the
 * command or of all of --pid, session_end() or an error.
 */
bool session_poll(struct session *session, int timeout_ms);
/* Bring the model up to date now; session_poll() does so only when it must. */
void session_sync(struct session *session);
/* Forget all that was counted. */
void session_clear(struct session *session);
/* Stop firing, pass on the rest, and end the command. Returns the run's error, if any. */
int session_stop(struct session *session);

/* End the run, and hand no further sample to the consumer. */
static inline void session_end(struct session *session)
{
	session->ended = true;
}

/* Ask before counting or printing an event: false once --max-events have been taken. */
static inline bool session_take_event(struct session *session)
{
	if (session->ended)
		return false;
	if (++session->nr_events == session->opts->max_events)
		session_end(session);
	return true;
}

/* Are only the command and its children traced? */
bool session_follows_command(const struct session *session);
/* Is it so, or is there a --pid? */
bool session_has_targets(const struct session *session);
/* Add the threads to trace from the start. Returns false if no pid limits the run. */
bool session_target_threads(const struct session *session, struct int_list *tids);
/* Pass a loss to the consumer, unless @count is 0. */
void session_tell_loss(struct session *session, const char *name, const char *what, int cpu,
		       u64 count);
/* Have the report say that the kernel refused so many of the places or events. */
void session_tell_untraced(struct session *session, size_t nr);
int session_exit_status(int err);

#endif /* CAPTURE_SESSION_H */
