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

static __printf(2, 0) void diag_print(const char *level, const char *fmt, va_list args)
{
	char text[2048], safe[4096], line[4096 + 64];
	int len;

	vsnprintf(text, sizeof(text), fmt, args);
	diag_progress_end();
	len = sprintf(line, "trace-histogram: %s%s\n", level,
		      escape_copy(safe, sizeof(safe), text));
	sink_write(STDERR_FILENO, line, len);
}

void diag_error(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	diag_print("", fmt, args);
	va_end(args);
}

void diag_warning(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	diag_print("warning: ", fmt, args);
	va_end(args);
}

void diag_note(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	diag_print("note: ", fmt, args);
	va_end(args);
}
