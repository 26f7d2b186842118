// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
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

static int has_root(int tid)
{
	char path[32], target;

	snprintf(path, sizeof(path), "/proc/%d/root", tid);
	return readlink(path, &target, sizeof(target)) > 0;
}

int live_thread(int pid)
{
	struct dirent *entry;
	char path[32];
	DIR *dir;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	dir = has_root(pid) ? NULL : opendir(path);
	if (!dir)
		return pid;
	while ((entry = readdir(dir)) && !has_root(atoi(entry->d_name)))
		;
	if (entry)
		pid = atoi(entry->d_name);
	closedir(dir);
	return pid;
}
