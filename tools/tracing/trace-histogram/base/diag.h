/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Diagnostics: one line on stderr, after "trace-histogram: ". Give no newline.
 * The text is escaped, so it may quote names from files or traced programs.
 */
#ifndef BASE_DIAG_H
#define BASE_DIAG_H

#include "base/util.h"

__printf(1, 2) void diag_error(const char *fmt, ...);
__printf(1, 2) void diag_warning(const char *fmt, ...);
__printf(1, 2) void diag_note(const char *fmt, ...);

/* A line that the next one overwrites. Shown only where stderr is a terminal. */
__printf(1, 2) void diag_progress(const char *fmt, ...);
void diag_progress_end(void);

#endif /* BASE_DIAG_H */
