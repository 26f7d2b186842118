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

/* Wait a moment for room in @fd, or just a moment if it is -1. Returns 1, 0 or -errno. */
static int sink_wait(int fd)
{
	bool hurried = signals_hurried(), last_try = waited_ms >= PATIENCE_MS;
	u64 began = now_ms();
	bool ready = poll(&(struct pollfd){ fd, POLLOUT }, 1, last_try ? 0 : WAKE_MS) > 0;

	if (hurried)
		waited_ms += now_ms() - began;
	return !ready && last_try ? -SINK_STALLED : ready;
}

int sink_write(int fd, const char *data, size_t size)
{
	while (size) {
		int ready = sink_wait(fd);
		/* A pipe that has room takes this much without blocking. */
		ssize_t done = ready > 0 ? write(fd, data, min_t(size_t, size, PIPE_BUF)) : 0;

		if (ready < 0)
			return ready;
		if (done < 0 && errno != EINTR && errno != EAGAIN)
			return -errno;
		data += max(done, 0);
		size -= max(done, 0);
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
			return -errno;
	} while (!sink_wait(-1));
	return -SINK_STALLED;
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
