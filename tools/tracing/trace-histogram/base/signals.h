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
/* True after SIGTERM, SIGHUP or a second Ctrl-C. After one Ctrl-C we still wait for a pager. */
bool signals_hurried(void);
/*
 * Turn a watchdog on or off. It ends the process if that still computes seconds
 * after signals_hurried() became true. It is for parsers that check no flag.
 */
void signals_watch(bool on);

bool signals_report_requested(void);
/* As signals_report_requested(), and forget the request. */
bool signals_take_report_request(void);

/* Between these two, the caught signals wait, so that they cannot break a write. */
void signals_hold(void);
void signals_resume(void);

#endif /* BASE_SIGNALS_H */
