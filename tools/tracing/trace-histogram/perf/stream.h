/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A live stream of perf's records: the samples of some events, and the side-band
 * that tells of tasks and mappings, merged in time order for one consumer.
 *
 *	stream = stream_new(&opts);
 *	err = stream_listen(stream);
 *	stream_add(stream, &sampler);		// any number; none for the side-band alone
 *	err = stream_open(stream) ?: stream_start(stream);
 *	while (...)
 *		err = stream_poll(stream, thorough);
 *	stream_stop(stream);
 *	stream_free(stream);
 *
 * Calls that fail print why and return -errno.
 *
 * Events are opened for whole CPUs, even where only some tasks are traced. A task's
 * own events are off while it is being switched in or out and for most of its exit,
 * and take a descriptor for each thread and CPU. So we follow the tasks ourselves,
 * by the records of their forks. Tasks get events of their own only if we may open
 * no others, or if those can miss nothing: see wants_thread_events().
 */
#ifndef PERF_STREAM_H
#define PERF_STREAM_H

#include "perf/consumer.h"

struct stream;

struct stream *stream_new(const struct stream_opts *opts);
/* Takes NULL. */
void stream_free(struct stream *stream);

/* Check that perf may be used. Begin to hear of BPF programs, if they will need names. */
int stream_listen(struct stream *stream);
/* @sampler must outlive the stream. */
void stream_add(struct stream *stream, struct sampler *sampler);
/* Open all events, stopped. */
int stream_open(struct stream *stream);
int stream_start(struct stream *stream);
/* A descriptor that is readable when stream_poll() has work to do. */
int stream_fd(const struct stream *stream);
/* Pass on the records that have come. */
void stream_read(struct stream *stream);
/* The same, and follow new CPUs and pids. If @thorough, look for CPUs that no uevent told of. */
int stream_poll(struct stream *stream, bool thorough);
/* Stop the events, and pass on the remaining records and losses. */
void stream_stop(struct stream *stream);
/* Leave the slow closing of the tracepoints to a process in the background. */
void stream_hand_off(struct stream *stream);

#endif /* PERF_STREAM_H */
