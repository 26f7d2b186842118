// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/intern.h"
#include "base/signals.h"
#include "host/access.h"
#include "host/claim.h"
#include "host/tracing.h"

#define LOCK_FILE	"README"

static const char *own_name;
static int own_lock = -1;

static struct flock lock_for(u64 pid, u32 random, short type)
{
	return (struct flock){ .l_type = type, .l_start = pid << 32 | random, .l_len = 1 };
}

int claim_name(const char **name)
{
	struct flock lock;
	u32 random;
	int fd;

	if (!own_name) {
		if (getrandom(&random, sizeof(random), GRND_NONBLOCK) != sizeof(random))
			random = now_ms();
		fd = tracing_open_file(NULL, LOCK_FILE, O_RDONLY);
		if (fd < 0)
			return access_explain_tracefs("open tracefs", fd);
		lock = lock_for(getpid(), random, F_RDLCK);
		if (fcntl(fd, F_OFD_SETLK, &lock)) {
			int err = -errno;

			close(fd);
			return access_explain_tracefs("lock a file in tracefs", err);
		}
		own_lock = fd;
		own_name = intern_printf(CLAIM_PREFIX "%d_%08x", getpid(), random);
	}
	*name = own_name;
	return 0;
}

void claim_release(void)
{
	if (own_name)
		close(own_lock);
	own_name = NULL;
}

/* Is @name one of ours, from a run that has died? */
static bool is_leftover(struct sweep *sweep, int lock_fd, struct span name)
{
	struct flock lock;
	u64 pid, random;

	if (!span_eat(&name, CLAIM_PREFIX) || !span_eat_dec(&name, &pid) || pid >> 31 ||
	    !span_eat(&name, "_") || span_len(name) != 8 || !span_to_hex(name, &random))
		return false;
	lock = lock_for(pid, random, F_WRLCK);
	if (!fcntl(lock_fd, F_OFD_GETLK, &lock) && lock.l_type == F_UNLCK)
		return true;
	sweep->nr_live++;
	return false;
}

static void sweep_result(struct sweep *sweep, const char *kind, const char *name, int err)
{
	/* Another run may have removed it first. */
	if (err == -ENOENT || err == -ENODEV)
		return;
	if (err) {
		diag_warning("cannot remove the %s %s, which a killed run left: %s",
			     kind, name, strerror(-err));
		sweep->nr_failed++;
		return;
	}
	sweep->nr_removed++;
	if (sweep->removed)
		sweep->removed(kind, name);
}

static void sweep_instances(struct sweep *sweep, int lock_fd)
{
	DIR *dir = opendir(tracing_path("instances"));
	struct dirent *entry;

	while (dir && (entry = readdir(dir))) {
		if (is_leftover(sweep, lock_fd, span_of(entry->d_name)))
			sweep_result(sweep, "instance", entry->d_name,
				     unlinkat(dirfd(dir), entry->d_name, AT_REMOVEDIR) ?
				     -errno : 0);
	}
	if (dir)
		closedir(dir);
}

/* The lines read "p:GROUP/EVENT ...", one for each of an event's probes. */
static void sweep_probes(struct sweep *sweep, int lock_fd, const char *file)
{
	char *text = tracing_read(NULL, file), *rest = text;
	const char *last = NULL;

	while (rest && !signals_stop_requested()) {
		struct span line = span_of(strsep(&rest, "\n")), word = span_token(&line);
		const char *colon = span_chr(word, ':'), *slash = span_chr(word, '/'), *event;

		if (!colon || !slash || slash < colon)
			continue;
		event = intern_span(span_between(colon + 1, word.end));
		if (event != last && is_leftover(sweep, lock_fd, span_between(colon + 1, slash)))
			sweep_result(sweep, "probe", event,
				     tracing_try_write(NULL, file, "-:%s\n", event));
		last = event;
	}
	free(text);
}

int claim_sweep(struct sweep *sweep)
{
	int fd = tracing_open_file(NULL, LOCK_FILE, O_RDONLY);

	if (fd < 0)
		return access_explain_tracefs("open tracefs", fd);
	sweep_instances(sweep, fd);
	sweep_probes(sweep, fd, "kprobe_events");
	sweep_probes(sweep, fd, "uprobe_events");
	close(fd);
	return 0;
}
