// SPDX-License-Identifier: GPL-2.0
#include "base/diag.h"
#include "base/output.h"
#include "cmd/command.h"
#include "host/claim.h"
#include "host/tracing.h"

static void print_removed(const char *kind, const char *name)
{
	printf("removed %s %s\n", kind, name);
}

static int reset_run(const struct command *cmd, int argc, char **argv)
{
	struct sweep sweep = { .removed = print_removed };
	struct output out;

	if (command_parse(cmd, argc, argv, NULL) < argc)
		return command_usage_error(cmd, "reset takes no operands");
	if (tracing_open() || claim_sweep(&sweep))
		return EXIT_FAILURE;
	if (!sweep.nr_removed && !sweep.nr_failed)
		diag_note("nothing was left behind");
	if (sweep.nr_live)
		diag_note("what belongs to runs in progress stays");
	output_open(&out, NULL);
	return output_close(&out, true) || sweep.nr_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static const struct command reset_command = {
	.name		= "reset",
	.order		= 80,
	.summary	= "remove what killed runs left behind",
	.description	=
		"Remove the tracing instances and kprobes of runs that were killed before they\n"
		"could clean up. Those of runs in progress, and everybody else's, stay.\n",
	.run		= reset_run,
};

COMMAND(reset_command);
