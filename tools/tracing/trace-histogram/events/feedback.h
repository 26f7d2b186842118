/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The processes that carry our output on: the rest of a pipeline, sshd, tmux,
 * a terminal emulator. Each line makes them work, so tracing them never ends.
 */
#ifndef EVENTS_FEEDBACK_H
#define EVENTS_FEEDBACK_H

#include "capture/options.h"

/*
 * Add to @left_out those that carry what is written to @fd, and say so. One
 * that the user asked for in @wanted, or that may be the program under test,
 * gets a warning instead.
 */
void feedback_avoid(int fd, const struct int_list *wanted, struct int_list *left_out);

#endif /* EVENTS_FEEDBACK_H */
