/* SPDX-License-Identifier: GPL-2.0 */
/* "-l 'NAME $params'", and inlined copies: from a name to probes that fetch parameters. */
#ifndef CAPTURE_PARAMS_H
#define CAPTURE_PARAMS_H

#include "capture/source.h"
#include "params/btf.h"

/*
 * Add the sources for one argument of -l, with or without "$params". Inlined
 * copies are among them if the options allow. Returns 0, or prints why not and
 * returns -errno.
 */
int params_add_functions(struct session *session, const char *spec);
/* Does @spec ask for parameters, or do the options? */
bool params_are_needed(const struct capture_opts *opts, const char *spec);

/* The running kernel's types, until params_release(). NULL if there are none. */
struct kernel_btf *params_btf(void);
void params_release(void);

#endif /* CAPTURE_PARAMS_H */
