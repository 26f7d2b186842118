/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The processes that carry our output on: the rest of a pipeline, sshd, tmux,
 * a terminal emulator. Each line makes them work, so tracing them never ends.
 */
#ifndef EVENTS_FEEDBACK_H
#define EVENTS_FEEDBACK_H

#include "base/list.h"

/*
 * Add the pids that carry the output of @fd to @left_out, and print a note. A pid
 * in @wanted, or one that may be the program under test, stays in with a warning.
 */
void feedback_avoid(int fd, const struct int_list *wanted, struct int_list *left_out);

#endif /* EVENTS_FEEDBACK_H */
