// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>
#include <unistd.h>

#include "base/signals.h"
#include "base/sink.h"
#include "events/outlet.h"

#define GRACE_MS	300
#define FILE_GRACE_MS	1500
#define POLL_MS		50

static void outlet_fail(struct outlet *out, int err)
{
	out->closed = true;
	if (err != EPIPE)
		out->error = out->error ?: output_failed(out->output.name, err);
}

int outlet_open(struct outlet *out, const char *path)
{
	struct stat st;

	*out = (struct outlet){};
	out->error = output_open_live(&out->output, path);
	out->is_file = !fstat(out->output.fd, &st) && S_ISREG(st.st_mode);
	return out->error;
}

void outlet_begin(struct outlet *out)
{
	if (out->output.owns_fd && out->is_file && ftruncate(out->output.fd, 0))
		outlet_fail(out, errno);
}

/* Is the time up that the reader gets after Ctrl-C? */
static bool outlet_gives_up(struct outlet *out)
{
	if (signals_stop_requested() && !out->deadline)
		out->deadline = now_ms() + (out->is_file ? FILE_GRACE_MS : GRACE_MS);
	out->gave_up = out->deadline && now_ms() > out->deadline;
	out->closed = out->gave_up;
	return out->gave_up;
}

void outlet_flush(struct outlet *out)
{
	const char *text = out->buf.data, *end = text + out->buf.len;

	while (text < end && !out->closed && !outlet_gives_up(out)) {
		ssize_t done = sink_write_some(out->output.fd, out->is_file, text, end - text,
					       POLL_MS);

		if (done < 0)
			outlet_fail(out, -done);
		text += max(done, 0);
	}
	for (; text < end; text++)
		out->dropped_lines += *text == '\n';
	out->buf.len = 0;
}

int outlet_close(struct outlet *out)
{
	int err;

	outlet_flush(out);
	buffer_release(&out->buf);
	err = out->output.file ? output_close(&out->output, true) : 0;
	return out->error ?: err;
}
