// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "base/diag.h"
#include "base/intern.h"
#include "host/cgroups.h"

/*
 * @path is a folder, or lies below where the cgroups are mounted, as in
 * /proc/PID/cgroup. Returns the real folder with a closing slash, or NULL.
 */
static const char *cgroup_folder(const char *path)
{
	static const char *const roots[] = {
		"", "/sys/fs/cgroup/", "/sys/fs/cgroup/perf_event/", "/sys/fs/cgroup/unified/",
	};
	char real[PATH_MAX];
	struct statfs fs;

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		if (realpath(intern_printf("%s%s/.", roots[i], path), real) && !statfs(real, &fs) &&
		    (fs.f_type == CGROUP2_SUPER_MAGIC || fs.f_type == CGROUP_SUPER_MAGIC))
			return intern_printf("%s/", real);
	}
	diag_error("--cgroup: '%s' is no cgroup, neither as it stands nor under /sys/fs/cgroup",
		   path);
	return NULL;
}

/* Is folder @at inside another? Of two that are equal, the second counts as inside. */
static bool is_covered(const struct str_list *folders, size_t at)
{
	for (size_t i = 0; i < folders->nr; i++) {
		const char *outer = folders->items[i], *inner = folders->items[at];

		if (outer == inner ? i < at : span_starts(span_of(inner), outer))
			return true;
	}
	return false;
}

int cgroups_open(const struct str_list *paths, struct int_list *fds)
{
	struct str_list folders = {};
	int err = 0;

	for (size_t i = 0; i < paths->nr && !err; i++) {
		str_list_add(&folders, cgroup_folder(paths->items[i]));
		err = folders.items[i] ? 0 : -ENOENT;
	}
	for (size_t i = 0; i < folders.nr && !err; i++) {
		int fd;

		if (is_covered(&folders, i))
			continue;
		fd = open(folders.items[i], O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (fd >= 0) {
			int_list_append(fds, fd);
		} else {
			err = -errno;
			diag_error("--cgroup: cannot open %s: %s", folders.items[i], strerror(-err));
		}
	}
	free(folders.items);
	return err;
}
