/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A command is one file, which registers its row with COMMAND(). Its --help
 * and its shell completion are made from that row.
 */
#ifndef CMD_COMMAND_H
#define CMD_COMMAND_H

#include <stdio.h>

#include "base/opt.h"

#define MAX_OPTION_TABLES	8

struct command {
	const char *name;
	int order;			/* in the list of commands: report is 10, diff is 60 */
	const char *summary;		/* a few words, for that list */
	const char *usage;		/* what follows the name: "[OPTION...] [FILE...]" */
	const char *description;	/* printed as it is; ends with a newline */
	const char *examples;		/* likewise */
	/* Where two tables have the same name or letter, the first has it. */
	const struct opt *options[MAX_OPTION_TABLES];
	bool takes_command;		/* options end at the first operand */
	/* argv[0] is the command's name. Returns the exit status. */
	int (*run)(const struct command *cmd, int argc, char **argv);
};

#define COMMAND(row)	TABLE_ROW(commands, row)

extern const struct command *const __start_commands[], *const __stop_commands[];

/*
 * Parse the options. The setters of cmd->options[i] are given @contexts[i].
 * Returns the index in @argv of the first operand. Does not return after
 * --help (exit status 0) or wrong usage (2), so call it before any set-up.
 */
int command_parse(const struct command *cmd, int argc, char **argv, void *const *contexts);
/* Print the error and where to find help. Returns EXIT_USAGE. */
__printf(2, 3) int command_usage_error(const struct command *cmd, const char *fmt, ...);

const struct command *command_find(const char *name);
void command_help(const struct command *cmd, FILE *out);
void command_list(FILE *out);
/* Print the commands; with @cmd its options; with @option as well, that option's choices. */
void command_complete(const struct command *cmd, const char *option);

#endif /* CMD_COMMAND_H */
