// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/escape.h"
#include "base/sink.h"

static bool progress_shown;

void diag_progress_end(void)
{
	if (progress_shown)
		fputs("\r\033[K", stderr);
	progress_shown = false;
}

void diag_progress(const char *fmt, ...)
{
	pid_t foreground = tcgetpgrp(STDERR_FILENO);
	struct winsize window = {};
	size_t width = 80;
	char text[256];
	va_list args;

	/* A background job must not scribble over the prompt. */
	if (!isatty(STDERR_FILENO) || (foreground > 0 && foreground != getpgrp()))
		return;
	if (!ioctl(STDERR_FILENO, TIOCGWINSZ, &window) && window.ws_col)
		width = min_t(size_t, window.ws_col, sizeof(text));
	va_start(args, fmt);
	vsnprintf(text, width, fmt, args);
	va_end(args);
	fputc('\r', stderr);
	escape_text(stderr, text, "");
	fputs("\033[K", stderr);
	progress_shown = true;
}

void diag_print(const char *level, const char *fmt, ...)
{
	char text[2048], safe[4096], line[4096 + 64];
	va_list args;
	int len;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	diag_progress_end();
	len = sprintf(line, "trace-histogram: %s%s\n", level,
		      escape_copy(safe, sizeof(safe), text));
	sink_write(STDERR_FILENO, line, len);
}
