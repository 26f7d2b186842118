/* SPDX-License-Identifier: GPL-2.0 */
/* Why the kernel said no. Each call prints one error, with the cause and the way out. */
#ifndef HOST_ACCESS_H
#define HOST_ACCESS_H

#include <stdbool.h>

/* @err is a negative errno, and is returned. @what is like "open /x/y". */
int access_explain_tracefs(const char *what, int err);
int access_explain_perf(const char *what, int err);
int access_explain_kallsyms(void);

/* In the mode "confidentiality", which forbids all tracing. */
bool kernel_is_locked_down(void);
/* With kernel.ftrace_enabled=0, neither the tracer nor a kprobe on a function's entry fires. */
bool ftrace_is_enabled(void);
/* Returns 0 if ftrace is enabled; else prints how to enable it and returns -EPERM. */
int access_check_ftrace(void);

#endif /* HOST_ACCESS_H */
