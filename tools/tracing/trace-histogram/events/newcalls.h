/* SPDX-License-Identifier: GPL-2.0 */
/* The system calls that the running kernel has, and our tables do not. */
#ifndef EVENTS_NEWCALLS_H
#define EVENTS_NEWCALLS_H

#include "events/syscalls.h"

/* Call syscall_define() for each such call that matches the glob @pattern. */
void newcalls_learn(const char *pattern);
/* The arguments in the format of a sys_enter_ event, as a signature has them. Interned. */
const char *newcalls_parse_args(const char *format);

#endif /* EVENTS_NEWCALLS_H */
