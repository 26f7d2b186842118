// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/output.h"
#include "base/signals.h"
#include "cmd/command.h"

static void overview(FILE *out)
{
	fputs("trace-histogram folds stack traces into ranked call paths.\n\n"
	      "Usage: trace-histogram [COMMAND] [OPTION...]\n"
	      "       trace-histogram COMMAND --help\n"
	      "       trace-histogram --version\n\nCommands:\n", out);
	command_list(out);
	fputs("\nWithout a command, it is 'report'.\n\n", out);
	command_help(command_find("report"), out);
}

/* Answer what is asked of the program as a whole. Returns false if nothing is. */
static bool answer(int argc, char **argv)
{
	const struct command *cmd = argc > 2 ? command_find(argv[2]) : NULL;

	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")) {
		if (cmd)
			command_help(cmd, stdout);
		else
			overview(stdout);
	} else if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V")) {
		puts("trace-histogram " VERSION);
	} else if (!strcmp(argv[1], "--complete")) {
		if (argc > 2)
			command_complete(cmd ?: command_find("report"), argv[3]);
		else
			command_complete(NULL, NULL);
	} else {
		return false;
	}
	return true;
}

int main(int argc, char **argv)
{
	const struct command *cmd = argc > 1 ? command_find(argv[1]) : NULL;
	struct output out;
	struct stat st;

	signals_survive_pipe();
	if (argc == 1 && isatty(STDIN_FILENO)) {
		diag_error("name a file or a command, or pipe a trace in; see 'trace-histogram --help'");
		return EXIT_USAGE;
	}
	if (argc > 1 && answer(argc, argv)) {
		output_open(&out, NULL);
		return output_close(&out, true) ? EXIT_FAILURE : EXIT_SUCCESS;
	}

	/* In tracefs, someone who types this means the file. */
	if (argc == 2 && !strcmp(argv[1], "trace") && !stat("trace", &st) && !S_ISDIR(st.st_mode)) {
		diag_error("'trace' is a command and also a file here; give './trace' to read the file, or 'trace -e syscalls' to run the command");
		return EXIT_USAGE;
	}
	if (cmd)
		return cmd->run(cmd, argc - 1, argv + 1);
	cmd = command_find("report");
	return cmd->run(cmd, argc, argv);
}
