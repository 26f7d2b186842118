// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdarg.h>
#include <sys/vfs.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/intern.h"
#include "host/access.h"
#include "host/file.h"
#include "host/tracing.h"

#define USUAL_MOUNT	"/sys/kernel/tracing"

static const char *mount_point;

static bool is_tracefs(const char *path)
{
	struct statfs fs;

	return !statfs(path, &fs) && fs.f_type == TRACEFS_MAGIC;
}

/* Not left to libtracefs, which would mount tracefs and leave it mounted. */
static const char *find_mount(void)
{
	const char *found = NULL, *path;
	struct mntent *entry;
	FILE *mounts;

	if (is_tracefs(USUAL_MOUNT))
		return USUAL_MOUNT;
	mounts = setmntent("/proc/mounts", "re");
	while (mounts && !found && (entry = getmntent(mounts))) {
		if (!strcmp(entry->mnt_type, "tracefs"))
			path = intern(entry->mnt_dir);
		else if (!strcmp(entry->mnt_type, "debugfs"))
			path = intern_printf("%s/tracing/.", entry->mnt_dir);
		else
			continue;
		if (is_tracefs(path))
			found = path;
	}
	if (mounts)
		endmntent(mounts);
	return found;
}

static int tracing_find(void)
{
	int fd;

	if (!mount_point) {
		mount_point = find_mount();
		if (!mount_point)
			return -ENODEV;
		tracefs_set_tracing_dir((char *)mount_point);
	}
	fd = tracing_open_file(NULL, "README", O_RDONLY);
	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}

const char *tracing_path(const char *file)
{
	return intern_printf("%s/%s", mount_point, file);
}

bool tracing_available(void)
{
	return !tracing_find();
}

int tracing_open(void)
{
	int err = tracing_find();
	char *known;

	if (err != -ENODEV)
		return err ? access_explain_tracefs(intern_printf("read %s", mount_point), err) : 0;
	known = read_text_file("/proc/filesystems");
	if (known && !strstr(known, "tracefs"))
		diag_error("this kernel has no tracefs; boot one built with CONFIG_FTRACE");
	else
		diag_error("tracefs is not mounted; as root, run 'mount -t tracefs nodev %s'",
			   USUAL_MOUNT);
	free(known);
	return err;
}

int tracing_open_file(struct tracefs_instance *instance, const char *file, int flags)
{
	char *path = tracefs_instance_get_file(instance, file);
	int fd = path ? open(path, flags | O_CLOEXEC) : -1;

	fd = fd < 0 ? -errno : fd;
	tracefs_put_tracing_file(path);
	return fd;
}

char *tracing_read(struct tracefs_instance *instance, const char *file)
{
	char *path = tracefs_instance_get_file(instance, file);
	char *text = path ? read_text_file(path) : NULL;

	tracefs_put_tracing_file(path);
	return text;
}

static __printf(3, 0) int tracing_vwrite(struct tracefs_instance *instance, const char *file,
					 const char *fmt, va_list args)
{
	int fd = tracing_open_file(instance, file, O_WRONLY | O_APPEND);
	int err = 0, len, done = 0;
	char *text;

	if (fd < 0)
		return fd;
	len = vasprintf(&text, fmt, args);
	if (len < 0) {
		close(fd);
		return -ENOMEM;
	}
	/* Some files take one word at a time. */
	while (done < len && !err) {
		ssize_t put = write(fd, text + done, len - done);

		if (put > 0)
			done += put;
		else if (!put || errno != EINTR)
			err = put ? -errno : -EIO;
	}
	free(text);
	close(fd);
	return err;
}

int tracing_try_write(struct tracefs_instance *instance, const char *file, const char *fmt, ...)
{
	va_list args;
	int err;

	va_start(args, fmt);
	err = tracing_vwrite(instance, file, fmt, args);
	va_end(args);
	return err;
}

int tracing_write(struct tracefs_instance *instance, const char *file, const char *fmt, ...)
{
	va_list args;
	int err;

	va_start(args, fmt);
	err = tracing_vwrite(instance, file, fmt, args);
	va_end(args);
	return err ? access_explain_tracefs(intern_printf("write tracefs's %s", file), err) : 0;
}
