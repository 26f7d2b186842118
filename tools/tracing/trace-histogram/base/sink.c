// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/signals.h"
#include "base/sink.h"

#define PATIENCE_MS	2000
#define WAKE_MS		100

static u64 waited_ms;	/* since signals_hurried() became true */

ssize_t sink_write_some(int fd, bool is_file, const char *data, size_t size, int timeout_ms)
{
	ssize_t done;

	if (!is_file && poll(&(struct pollfd){ fd, POLLOUT }, 1, timeout_ms) <= 0)
		return 0;
	/* A pipe that has room takes this much without blocking. */
	if (!is_file && size > PIPE_BUF) {
		const char *newline = memrchr(data, '\n', PIPE_BUF);

		size = newline ? newline + 1 - data : PIPE_BUF;
	}
	done = write(fd, data, size);
	return done >= 0 ? done : errno == EINTR || errno == EAGAIN ? 0 : -errno;
}

/* As sink_write_some(), within the patience that is left. With @fd -1, it only waits. */
static ssize_t sink_try(int fd, const char *data, size_t size)
{
	bool hurried = signals_hurried(), last_try = waited_ms >= PATIENCE_MS;
	u64 began = now_ms();
	ssize_t done = sink_write_some(fd, false, data, size, last_try ? 0 : WAKE_MS);

	if (hurried)
		waited_ms += now_ms() - began;
	return !done && last_try ? -SINK_STALLED : done;
}

int sink_write(int fd, const char *data, size_t size)
{
	for (ssize_t done; size; data += done, size -= done) {
		done = sink_try(fd, data, size);
		if (done < 0)
			return done;
	}
	return 0;
}

int sink_open(const char *path)
{
	struct stat st;

	do {
		int fd = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

		if (fd >= 0)
			return fd;
		if (errno != ENXIO || stat(path, &st) || !S_ISFIFO(st.st_mode))
			return -1;
	} while (!sink_try(-1, NULL, 0));
	errno = SINK_STALLED;
	return -1;
}

static ssize_t stream_write(void *cookie, const char *data, size_t size)
{
	int err = sink_write((long)cookie, data, size);

	if (err)
		errno = -err;
	return err ? 0 : size;
}

FILE *sink_stream(int fd)
{
	cookie_io_functions_t functions = { .write = stream_write };
	FILE *file = fopencookie((void *)(long)fd, "w", functions);

	if (file)
		__fsetlocking(file, FSETLOCKING_BYCALLER);
	return file;
}
