/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Signals as flags. The handlers do not restart system calls, so a blocked
 * read() or poll() returns EINTR. None of this is inherited over exec().
 */
#ifndef BASE_SIGNALS_H
#define BASE_SIGNALS_H

#include "base/util.h"

/* From now on SIGINT, SIGTERM and SIGHUP ask to stop, and SIGUSR1 for a report so far. */
void signals_catch(void);
/* Make a write to a closed pipe, or past the size limit, just fail. main() does this. */
void signals_survive_pipe(void);

/* How many times a stop was asked for. */
int signals_stop_requested(void);
/* Was it by SIGTERM, SIGHUP or a second Ctrl-C? After one Ctrl-C, a pager may still be read. */
bool signals_hurried(void);
/*
 * While this is on, a hurried process that goes on computing for seconds exits
 * on the spot. For parsers, which look at no flag and have nothing to clean up.
 */
void signals_watch(bool on);

bool signals_report_requested(void);
/* As signals_report_requested(), and forget the request. */
bool signals_take_report_request(void);

/* Between these two, the caught signals wait, so that they cannot break a write. */
void signals_hold(void);
void signals_resume(void);

#endif /* BASE_SIGNALS_H */
