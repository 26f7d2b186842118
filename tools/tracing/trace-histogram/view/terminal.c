// SPDX-License-Identifier: GPL-2.0
#include <curses.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <sys/mman.h>
#include <term.h>
#include <unistd.h>

#include "view/terminal.h"

#define ESCAPE_DELAY_MS	50

static SCREEN *screen;
static FILE *keyboard;
/* While the screen is up, standard error is a file in memory. */
static int real_stderr = -1;
static off_t diagnostics_seen;

static FILE *keyboard_open(void)
{
	if (!keyboard)
		keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	return keyboard;
}

bool terminal_usable(void)
{
	bool usable;
	int status;

	if (!isatty(STDOUT_FILENO) || setupterm(NULL, STDOUT_FILENO, &status) != OK)
		return false;
	usable = cursor_address;
	del_curterm(cur_term);
	return usable && keyboard_open();
}

static void diagnostics_hold(void)
{
	int fd = memfd_create("diagnostics", MFD_CLOEXEC);

	if (fd < 0)
		return;
	real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	if (real_stderr >= 0)
		dup2(fd, STDERR_FILENO);
	close(fd);
}

static void diagnostics_release(void)
{
	char text[4096];
	ssize_t got;

	if (real_stderr < 0)
		return;
	lseek(STDERR_FILENO, 0, SEEK_SET);
	do
		got = read(STDERR_FILENO, text, sizeof(text));
	while (got > 0 && write(real_stderr, text, got) == got);
	dup2(real_stderr, STDERR_FILENO);
	close(real_stderr);
	real_stderr = -1;
}

const char *terminal_take_diagnostic(void)
{
	static char text[4096];
	ssize_t got;
	char *line;

	got = real_stderr < 0 ? 0 : pread(STDERR_FILENO, text, sizeof(text), diagnostics_seen);
	if (got <= 0)
		return NULL;
	diagnostics_seen += got;
	text[got - 1] = '\0';
	line = strrchr(text, '\n') ?: text;
	/* Skip the program's name. */
	return strchr(line, ' ') ? strchr(line, ' ') + 1 : line;
}

int terminal_open(void)
{
	setlocale(LC_CTYPE, "");
	screen = keyboard_open() ? newterm(NULL, stdout, keyboard) : NULL;
	if (!screen)
		return -1;
	atexit(terminal_close);
	diagnostics_hold();
	cbreak();
	noecho();
	nonl();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	return fileno(keyboard);
}

void terminal_close(void)
{
	if (!screen)
		return;
	endwin();
	delscreen(screen);
	screen = NULL;
	diagnostics_release();
}

bool terminal_hung_up(void)
{
	struct pollfd key = { fileno(keyboard), POLLIN };

	return poll(&key, 1, 0) > 0 && (key.revents & (POLLHUP | POLLERR));
}
