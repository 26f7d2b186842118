/* SPDX-License-Identifier: GPL-2.0 */
/* Why the kernel said no. Each call prints one error, with the cause and the way out. */
#ifndef CAPTURE_ACCESS_H
#define CAPTURE_ACCESS_H

/* @err is a negative errno, and is returned. @what is like "open /x/y". */
int access_explain_tracefs(const char *what, int err);
int access_explain_perf(const char *what, int err);
int access_explain_kallsyms(void);

#endif /* CAPTURE_ACCESS_H */
