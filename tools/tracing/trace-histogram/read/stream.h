/* SPDX-License-Identifier: GPL-2.0 */
/* A source of bytes: a descriptor, memory, or a decoder on top of another stream. */
#ifndef READ_STREAM_H
#define READ_STREAM_H

#include <sys/types.h>

#include "base/span.h"

struct stream {
	/*
	 * Returns the bytes read, 0 at the end, -EINTR to be called again, or
	 * another -errno, with @why set if strerror() would not say enough.
	 */
	ssize_t (*read)(struct stream *stream, char *buf, size_t size);
	void (*free)(struct stream *stream);
	const char *why;
};

/* With @stoppable, a request to stop (base/signals.h) ends the stream. @fd stays open. */
struct stream *stream_from_fd(int fd, bool stoppable);
struct stream *stream_from_memory(const void *data, size_t size);

/* stream_decoder() can tell from this many bytes. */
#define STREAM_HEAD_SIZE	8

/*
 * If @head, the bytes taken from @below so far, shows gzip, zstd or UTF-16,
 * return the decoded stream, which owns @below. If not, NULL.
 */
struct stream *stream_decoder(struct stream *below, struct span head);

#endif /* READ_STREAM_H */
