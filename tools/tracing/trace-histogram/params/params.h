/* SPDX-License-Identifier: GPL-2.0 */
/* "-l 'NAME $params'", and inlined copies: from a name to probes that fetch parameters. */
#ifndef PARAMS_PARAMS_H
#define PARAMS_PARAMS_H

#include "capture/session.h"
#include "params/btf.h"

/*
 * Add the sources for one argument of -l, with or without "$params". Inlined
 * copies are among them if the options allow. Returns 0, or prints why not and
 * returns -errno. Commands that count get here through a plugin, for "$params" only.
 */
int params_add_functions(struct session *session, const char *spec);

/* The running kernel's, until the session ends. NULL if there is none. */
struct kernel_btf *params_btf(void);

#endif /* PARAMS_PARAMS_H */
