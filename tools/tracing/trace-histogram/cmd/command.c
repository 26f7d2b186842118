// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <stdarg.h>

#include "base/diag.h"
#include "base/output.h"
#include "base/span.h"
#include "cmd/command.h"

#define MAX_OPTIONS	128
#define FIRST_LONG_CODE	256
#define HELP_INDENT	28
#define HELP_WIDTH	79

/* A command's tables as one, without the rows that earlier ones hide. */
struct option_set {
	struct opt opts[MAX_OPTIONS];
	int table[MAX_OPTIONS];
	int nr;
};

static const struct opt help_option = { "help", 'h', NULL, "show this help" };

/* The command was not named, or was mistyped and so taken for a file. */
static bool implied;

static void option_set_add(struct option_set *set, struct opt opt, int table)
{
	for (int i = 0; i < set->nr; i++) {
		if (opt.name && set->opts[i].name && !strcmp(opt.name, set->opts[i].name))
			return;
		if (opt.letter == set->opts[i].letter)
			opt.letter = 0;
	}
	if (set->nr == MAX_OPTIONS)
		abort();
	if (opt.name || opt.letter) {
		set->table[set->nr] = table;
		set->opts[set->nr++] = opt;
	}
}

static void option_set_init(struct option_set *set, const struct command *cmd)
{
	set->nr = 0;
	for (int i = 0; i < MAX_OPTION_TABLES && cmd->options[i]; i++) {
		for (const struct opt *opt = cmd->options[i]; opt->name || opt->letter; opt++)
			option_set_add(set, *opt, i);
	}
	option_set_add(set, help_option, 0);
}

const struct command *command_find(const char *name)
{
	for (const struct command *const *row = __start_commands; row < __stop_commands; row++) {
		if (!strcmp((*row)->name, name))
			return *row;
	}
	return NULL;
}

static int compare_commands(const void *left, const void *right)
{
	const struct command *a = left, *b = right;

	return a->order - b->order ?: strcmp(a->name, b->name);
}

void command_list(FILE *out)
{
	size_t nr = __stop_commands - __start_commands;
	struct command *sorted = xcalloc(nr, sizeof(*sorted));

	for (size_t i = 0; i < nr; i++)
		sorted[i] = *__start_commands[i];
	qsort(sorted, nr, sizeof(*sorted), compare_commands);
	for (size_t i = 0; i < nr; i++)
		fprintf(out, "  %-9s %s\n", sorted[i].name, sorted[i].summary);
	free(sorted);
}

static void option_help(const struct opt *opt, FILE *out)
{
	struct span text = span_of(opt->help), word;
	int column;

	if (opt->letter)
		column = fprintf(out, "  -%c%s", opt->letter, opt->name ? ", " : "");
	else
		column = fprintf(out, "      ");
	if (opt->name)
		column += fprintf(out, "--%s", opt->name);
	if (opt->arg)
		column += fprintf(out, " %s", opt->arg);
	if (column >= HELP_INDENT - 1)
		column = HELP_WIDTH;
	while (!span_empty(word = span_token(&text))) {
		if (column + 1 + span_len(word) > HELP_WIDTH) {
			fputc('\n', out);
			column = 0;
		}
		column += fprintf(out, "%*s%.*s", max(HELP_INDENT - column, 1), "",
				  (int)span_len(word), word.ptr);
	}
	fputc('\n', out);
}

void command_help(const struct command *cmd, FILE *out)
{
	struct option_set set;

	option_set_init(&set, cmd);
	fprintf(out, "Usage: trace-histogram %s%s%s\n\n", cmd->name, cmd->usage ? " " : "",
		cmd->usage ?: "");
	if (cmd->description)
		fprintf(out, "%s\n", cmd->description);
	fputs("Options:\n", out);
	for (int i = 0; i < set.nr; i++) {
		if (set.opts[i].help)
			option_help(&set.opts[i], out);
	}
	if (cmd->examples)
		fprintf(out, "\nExamples:\n%s", cmd->examples);
	fprintf(out, "\nSee trace-histogram-%s(1).\n", cmd->name);
}

static bool option_is_called(const struct opt *opt, const char *word)
{
	if (!strncmp(word, "--", 2))
		return opt->name && !strcmp(word + 2, opt->name);
	return word[0] == '-' && opt->letter && word[1] == opt->letter && !word[2];
}

/* One in capitals stands for any word, and is left out. */
static void print_choices(const char *choices)
{
	for (const char *end; *choices; choices = end + !!*end) {
		end = strchrnul(choices, '|');
		if (*choices < 'A' || *choices > 'Z')
			printf("%.*s\n", (int)(end - choices), choices);
	}
}

void command_complete(const struct command *cmd, const char *option)
{
	struct option_set set;

	if (!cmd) {
		for (ptrdiff_t i = 0; i < __stop_commands - __start_commands; i++)
			puts(__start_commands[i]->name);
		return;
	}
	option_set_init(&set, cmd);
	for (const struct opt *opt = set.opts; opt < set.opts + set.nr; opt++) {
		if (!option && opt->help && opt->name) {
			printf("--%s\n", opt->name);
		} else if (!option && opt->help) {
			printf("-%c\n", opt->letter);
		} else if (option && option_is_called(opt, option) && opt->arg &&
			   strchr(opt->arg, '|')) {
			print_choices(opt->arg);
		}
	}
}

int command_usage_error(const struct command *cmd, const char *fmt, ...)
{
	char text[1024];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	if (implied)
		diag_error("%s; with no known command it is '%s', see 'trace-histogram --help'",
			   text, cmd->name);
	else
		diag_error("%s; see 'trace-histogram %s --help'", text, cmd->name);
	return EXIT_USAGE;
}

static int show_help(const struct command *cmd)
{
	struct output out;

	output_open(&out, NULL);
	command_help(cmd, out.file);
	return output_close(&out, true) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int reject_option(const struct command *cmd, int code, const char *word)
{
	if (code == ':')
		return command_usage_error(cmd, "%s needs a value", word);
	if (optopt >= FIRST_LONG_CODE)
		return command_usage_error(cmd, "'%s': that option takes no value", word);
	if (optopt)
		return command_usage_error(cmd, "unknown option '-%c'", optopt);
	return command_usage_error(cmd, "unknown or ambiguous option '%s'", word);
}

int command_parse(const struct command *cmd, int argc, char **argv, void *const *contexts)
{
	struct option longs[MAX_OPTIONS + 1] = {}, *next = longs;
	char letters[2 * MAX_OPTIONS + 3] = "";
	char *end = stpcpy(letters, cmd->takes_command ? "+:" : ":");
	struct option_set set;
	int code, i;

	option_set_init(&set, cmd);
	for (i = 0; i < set.nr; i++) {
		const struct opt *opt = &set.opts[i];

		if (opt->name)
			*next++ = (struct option){ opt->name, !!opt->arg, NULL,
						   FIRST_LONG_CODE + i };
		if (opt->letter)
			end += sprintf(end, "%c%s", opt->letter, opt->arg ? ":" : "");
	}

	implied = strcmp(argv[0], cmd->name);
	optind = 0;
	while ((code = getopt_long(argc, argv, letters, longs, NULL)) != -1) {
		if (code == '?' || code == ':')
			exit(reject_option(cmd, code, argv[optind - 1]));
		for (i = 0; code != FIRST_LONG_CODE + i && code != set.opts[i].letter;)
			i++;
		if (!set.opts[i].set)
			exit(show_help(cmd));
		if (set.opts[i].set(contexts[set.table[i]], optarg))
			exit(EXIT_USAGE);
	}
	return optind;
}
