/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One copy of each string for the whole process: interned strings are equal
 * exactly when their pointers are. Not for use from several threads.
 */
#ifndef BASE_INTERN_H
#define BASE_INTERN_H

#include "base/span.h"

/* NULL gives NULL. */
const char *intern(const char *str);
/* A NUL in @text ends it. */
const char *intern_span(struct span text);
/* The same, with each \xNN decoded. */
const char *intern_unescaped(struct span text);
__printf(1, 2) const char *intern_printf(const char *fmt, ...);

/* Frees them all; for tests. */
void intern_release(void);

#endif /* BASE_INTERN_H */
