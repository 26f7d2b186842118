// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/intern.h"
#include "base/signals.h"
#include "host/file.h"

#define READ_SIZE	65536

int open_regular(int dir, const char *path, int flags, struct stat *st)
{
	int handle = openat(dir, path, O_PATH | O_CLOEXEC | flags);
	int fd = -ENOENT;
	char again[48];

	if (handle < 0)
		return -errno;
	if (!fstat(handle, st) && S_ISREG(st->st_mode)) {
		snprintf(again, sizeof(again), "/proc/self/fd/%d", handle);
		fd = open(again, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		if (fd < 0)
			fd = -errno;
	}
	close(handle);
	return fd;
}

static char *read_file(const char *path, bool may_stop)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t size = 0, len = 0;
	char *text = NULL;
	ssize_t got;
	int err;

	if (fd < 0)
		return NULL;
	do {
		if (size - len < READ_SIZE) {
			size = 2 * size + READ_SIZE;
			text = xreallocarray(text, size + 1, 1);
		}
		got = read(fd, text + len, size - len);
		err = errno;
		len += max(got, 0);
		if (may_stop && signals_stop_requested()) {
			got = -1;
			err = EINTR;
			break;
		}
	} while (got > 0 || (got < 0 && err == EINTR));
	close(fd);
	if (got < 0) {
		free(text);
		errno = err;
		return NULL;
	}
	text[len] = '\0';
	return text;
}

char *read_text_file(const char *path)
{
	return read_file(path, false);
}

char *read_long_file(const char *path)
{
	return read_file(path, true);
}

int read_sysctl(const char *name, int otherwise)
{
	char *text = read_text_file(intern_printf("/proc/sys/%s", name));
	int value = text ? atoi(text) : otherwise;

	free(text);
	return value;
}

u64 memory_size(void)
{
	return (u64)sysconf(_SC_PHYS_PAGES) * getpagesize();
}
