/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a run traces, and where its hits go. A command fills this in, capture/run.h
 * drives it, and a backend (capture/backend.h) does the work.
 */
#ifndef CAPTURE_SESSION_H
#define CAPTURE_SESSION_H

#include "capture/options.h"
#include "model/model.h"
#include "perf/consumer.h"

/* Losses beside those of model/model.h. */
#define LOSS_AMBIGUOUS	"ambiguous"
#define LOSS_SKIPPED	"skipped"
#define LOSS_UNTRACED	"untraced"

struct tep_handle;
struct user_frames;

struct session {
	const struct capture_opts *opts;
	struct tep_handle *tep;		/* holds the formats of the sources */

	/* See capture/source.h. */
	struct event_source **sources;
	size_t nr_sources;
	size_t max_sources;
	struct event_source *plain_functions;	/* the source of all that fetch no parameters */

	/* The command sets one of these two before the start. */
	struct model *model;		/* to count paths into */
	struct consumer *consumer;	/* to get every sample */
	/* And this at any time: the user is waiting for the tool to exit. */
	bool user_quit;

	/* Set by starting. */
	struct targets targets;
	struct user_frames *frames;	/* see capture/frames.h; NULL if none are needed */
	int ready_fd;			/* readable when the backend wants to be polled; or -1 */
	u64 enabled_ns;			/* from then on, every source fires */
	struct stream_end end;
	u64 nr_events;			/* taken by session_take_event() */
};

/* End the run, and hand no further sample to the consumer. */
static inline void session_end(struct session *session)
{
	session->end.reached = true;
}

/* Ask before counting or printing an event: false once --max-events have been taken. */
static inline bool session_take_event(struct session *session)
{
	if (session->end.reached)
		return false;
	if (++session->nr_events == session->opts->max_events)
		session_end(session);
	return true;
}

/* Are only the command and its children traced? */
bool session_follows_command(const struct session *session);
/* Add a loss to the model, or tell the consumer of it. Does nothing if @count is 0. */
void session_tell_loss(struct session *session, const char *name, const char *what, int cpu,
		       u64 count);
/* Have the report say that the kernel refused to trace @nr functions or events. */
void session_tell_untraced(struct session *session, size_t nr);
/* For a backend that cannot serve --cost: warn, if it was asked for. */
void session_refuse_cost(const struct session *session, const char *backend);

#endif /* CAPTURE_SESSION_H */
