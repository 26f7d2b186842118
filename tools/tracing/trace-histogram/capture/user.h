/* SPDX-License-Identifier: GPL-2.0 */
/* "-l FILE:FUNCTION": from a name to probes in a program or a library. */
#ifndef CAPTURE_USER_H
#define CAPTURE_USER_H

#include "capture/source.h"

/* Is this argument of -l of that form? */
bool is_user_function(const char *spec);
/* Add a source for it. Returns 0, or prints why not and returns -errno. */
int user_add_functions(struct session *session, const char *spec);

#endif /* CAPTURE_USER_H */
