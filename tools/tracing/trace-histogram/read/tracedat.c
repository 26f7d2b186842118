// SPDX-License-Identifier: GPL-2.0
/*
 * trace-cmd's trace.dat. libtracecmd trusts its input, and a corrupt file can
 * crash it or make it spin. So a child process decodes the file and pipes it
 * here as ftrace text, and whatever came before a failure is kept.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/signals.h"
#include "read/ftrace_line.h"
#include "read/tracedat.h"

static bool tracedat_magic(struct span head)
{
	return span_starts(head, "\x17\x08\x44trac");
}

#ifdef HAVE_LIBTRACECMD
static const char *const complaints[] = {
	[TRACEDAT_UNREADABLE] =
		"this trace.dat is corrupt, cut short in its headers, or of a kind that libtracecmd cannot read",
	[TRACEDAT_CUT] = "this trace.dat is cut short; the events before the cut were read",
	[TRACEDAT_CORRUPT] = "this trace.dat is corrupt; the events before the damage were read",
	[TRACEDAT_LATENCY] = "this trace.dat holds text; pipe 'trace-cmd report' in instead",
	[TRACEDAT_NO_SPACE] = "cannot make a temporary copy of this trace.dat; set TMPDIR",
};

int tracedat_temp_file(void)
{
	char *path = xasprintf("%s/trace-histogram.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	free(path);
	return fd;
}

bool tracedat_write(int fd, const void *data, size_t size)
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

/* The library needs to seek, so a pipe or compressed data is copied first. */
static int tracedat_open(struct source *src)
{
	struct span bytes;
	int fd;

	if (src->size && !src->in.decoded)
		return dup(src->fd);
	fd = tracedat_temp_file();
	while (fd >= 0 && !span_empty(bytes = input_raw(&src->in))) {
		if (!tracedat_write(fd, bytes.ptr, span_len(bytes))) {
			close(fd);
			fd = -1;
		}
	}
	return fd;
}

static pid_t tracedat_spawn(int fd, const char *weight, int *text)
{
	int ends[2], null;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return -1;
	signal(SIGCHLD, SIG_DFL);
	child = fork();
	if (!child) {
		close(ends[0]);
		null = open("/dev/null", O_WRONLY);
		dup2(null, STDOUT_FILENO);
		dup2(null, STDERR_FILENO);
		_exit(tracedat_print(fd, ends[1], weight));
	}
	close(ends[1]);
	if (child < 0)
		close(ends[0]);
	*text = ends[0];
	return child;
}

static void tracedat_read(struct source *src)
{
	struct input *in = &src->in, file;
	int fd = tracedat_open(src);
	int text, status = 0;
	pid_t child;

	if (fd < 0) {
		input_fail(in, -EIO, "%s", complaints[TRACEDAT_NO_SPACE]);
		return;
	}
	child = tracedat_spawn(fd, src->load->weight, &text);
	if (child < 0)
		input_fail(in, -errno, "cannot start the decoder: %s", strerror(errno));
	close(fd);
	if (child < 0)
		return;

	file = *in;
	src->fd = -1;
	input_open(in, file.name, stream_from_fd(text, true));
	in->tick = file.tick;
	ftrace_read(src);
	file.error = file.error ?: in->error;
	input_close(in);
	*in = file;
	close(text);

	if (signals_stop_requested())
		kill(child, SIGKILL);
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		;
	if (!status || signals_stop_requested())
		return;
	status = WIFEXITED(status) ? WEXITSTATUS(status) : TRACEDAT_CORRUPT;
	input_fail(in, -EBADMSG, "%s", complaints[status < (int)ARRAY_SIZE(complaints) ?
						  status : TRACEDAT_UNREADABLE]);
}
#else
static void tracedat_read(struct source *src)
{
	input_fail(&src->in, -ENOTSUP,
		   "this build lacks libtracecmd, which reads trace.dat; pipe 'trace-cmd report' in instead");
}
#endif

static const struct reader tracedat_reader = {
	.name	= "trace.dat",
	.magic	= tracedat_magic,
	.read	= tracedat_read,
};
READER(tracedat_reader);
