/* SPDX-License-Identifier: GPL-2.0 */
/* A command-line option. Tables of them end with an empty row. */
#ifndef BASE_OPT_H
#define BASE_OPT_H

#include "base/util.h"

struct opt {
	const char *name;	/* long name, without dashes; may be NULL if there is a letter */
	char letter;		/* or 0 */
	const char *arg;	/* its name in --help, or NULL. The shell completes "a|b" */
	const char *help;	/* wrapped when printed; NULL hides the option */
	/* Returns 0, or prints why not and returns -EINVAL. @ctx goes with the table. */
	int (*set)(void *ctx, const char *arg);
};

/* Parse a whole number from @low to @high, or complain about @option ("--top"). */
int opt_number(const char *option, const char *arg, u64 low, u64 high, u64 *value);
/* Parse a time above zero with its unit, such as "5ms" or "1.5s". */
int opt_duration(const char *option, const char *arg, u64 *ns);
/* Complain unless @arg is a directory. */
int opt_directory(const char *option, const char *arg);
/* The index of @arg in @choices ("fp|dwarf"), or a complaint and -EINVAL. */
int opt_choice(const char *option, const char *arg, const char *choices);

#endif /* BASE_OPT_H */
