// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <unistd.h>

#include "read/spool.h"

int spool_new(void)
{
	char *path = xasprintf("%s/trace-histogram.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	free(path);
	return fd;
}

bool spool_write(int fd, const void *data, size_t size)
{
	while (size) {
		ssize_t done = write(fd, data, size);

		if (done < 0 && errno != EINTR)
			return false;
		data = (const char *)data + max(done, 0);
		size -= max(done, 0);
	}
	return true;
}

int spool_input(struct loader *ldr)
{
	struct span bytes;
	int fd;

	if (ldr->size && !ldr->in.decoded)
		return dup(ldr->fd);
	fd = spool_new();
	while (fd >= 0 && !span_empty(bytes = input_raw(&ldr->in))) {
		if (!spool_write(fd, bytes.ptr, span_len(bytes))) {
			close(fd);
			fd = -1;
		}
	}
	return fd;
}
