// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/output.h"
#include "base/signals.h"
#include "events/outlet.h"

#define GRACE_MS	300
#define FILE_GRACE_MS	1500
#define POLL_MS		50

static void outlet_fail(struct outlet *out, int err)
{
	out->closed = true;
	if (err == EPIPE || out->error)
		return;
	out->error = -err;
	diag_error("cannot write %s: %s", out->name, strerror(err));
}

int outlet_open(struct outlet *out, const char *path)
{
	int fd = output_descriptor(path);
	struct stat st;

	*out = (struct outlet){ .fd = STDOUT_FILENO, .name = "standard output" };
	if (fd != STDOUT_FILENO) {
		out->name = path;
		out->replaces = fd < 0;
		out->fd = fd < 0 ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666) :
				   fcntl(fd, F_DUPFD_CLOEXEC, 0);
	}
	if (out->fd < 0 || fstat(out->fd, &st))
		outlet_fail(out, errno);
	else
		out->is_file = S_ISREG(st.st_mode);
	return out->error;
}

void outlet_begin(struct outlet *out)
{
	if (out->replaces && out->is_file && ftruncate(out->fd, 0))
		outlet_fail(out, errno);
}

/* How much can be written now without blocking for long; whole lines, where they fit. */
static size_t outlet_ready(struct outlet *out, const char *text, size_t len)
{
	struct pollfd wait = { .fd = out->fd, .events = POLLOUT };
	const char *newline;

	if (signals_stop_requested() && !out->deadline)
		out->deadline = now_ms() + (out->is_file ? FILE_GRACE_MS : GRACE_MS);
	if (out->deadline && now_ms() > out->deadline) {
		out->gave_up = true;
		out->closed = true;
		return 0;
	}
	if (out->is_file)
		return len;
	if (poll(&wait, 1, POLL_MS) <= 0)
		return 0;
	if (len > PIPE_BUF)
		len = PIPE_BUF;
	newline = memrchr(text, '\n', len);
	return newline ? (size_t)(newline + 1 - text) : len;
}

void outlet_flush(struct outlet *out)
{
	const char *text = out->buf.data, *end = text + out->buf.len;

	while (text < end && !out->closed) {
		size_t len = outlet_ready(out, text, end - text);
		ssize_t written = len ? write(out->fd, text, len) : 0;

		if (written >= 0)
			text += written;
		else if (errno != EINTR && errno != EAGAIN)
			outlet_fail(out, errno);
	}
	for (; text < end; text++)
		out->dropped_lines += *text == '\n';
	out->buf.len = 0;
}

int outlet_close(struct outlet *out)
{
	outlet_flush(out);
	if (out->fd >= 0 && out->fd != STDOUT_FILENO && close(out->fd))
		outlet_fail(out, errno);
	buffer_release(&out->buf);
	return out->error;
}
