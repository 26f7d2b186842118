/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Diagnostics: one line on stderr, after "trace-histogram: ". Give no newline.
 * The text is escaped, so it may quote names from files or traced programs.
 */
#ifndef BASE_DIAG_H
#define BASE_DIAG_H

#include "base/util.h"

#define diag_error(...)		diag_print("", __VA_ARGS__)
#define diag_warning(...)	diag_print("warning: ", __VA_ARGS__)
#define diag_note(...)		diag_print("note: ", __VA_ARGS__)
__printf(2, 3) void diag_print(const char *level, const char *fmt, ...);

/* A line that the next one overwrites. Shown only where stderr is a terminal. */
__printf(1, 2) void diag_progress(const char *fmt, ...);
void diag_progress_end(void);

#endif /* BASE_DIAG_H */
