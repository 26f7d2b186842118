// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "symbols/file.h"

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
