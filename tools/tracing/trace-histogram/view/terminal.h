/* SPDX-License-Identifier: GPL-2.0 */
/* Taking over the terminal for ncurses, and giving it back. */
#ifndef VIEW_TERMINAL_H
#define VIEW_TERMINAL_H

#include "base/util.h"

/* Is standard output a terminal that can show a screen, and is there a keyboard? */
bool terminal_usable(void);
/* Returns the descriptor that keys come from, or -1. exit() closes it too. */
int terminal_open(void);
/* Prints the diagnostics that were held back. */
void terminal_close(void);
bool terminal_hung_up(void);

/* The latest diagnostic since the previous call, or NULL. Valid until the next. */
const char *terminal_take_diagnostic(void);

#endif /* VIEW_TERMINAL_H */
