/* SPDX-License-Identifier: GPL-2.0 */
/* Telling the program which of the tasks that exist are to be counted. */
#ifndef CAPTURE_BPF_MARKS_H
#define CAPTURE_BPF_MARKS_H

#include "capture/bpf/loader.h"

/* @helper is a process of the tool's, or 0. Returns 0, or prints why not and returns -errno. */
int marks_set(const struct loader *loader, const struct settings *settings,
	      const struct targets *targets, int helper);

#endif /* CAPTURE_BPF_MARKS_H */
