// SPDX-License-Identifier: GPL-2.0
#include "base/escape.h"
#include "cmd/capturing.h"
#include "host/tracepoints.h"

#define NAME_WIDTH	31

struct listing {
	bool functions;
	bool events;
	FILE *out;
};

static int set_functions(void *ctx, const char *arg)
{
	((struct listing *)ctx)->functions = true;
	return 0;
}

static int set_events(void *ctx, const char *arg)
{
	((struct listing *)ctx)->events = true;
	return 0;
}

static const struct opt list_options[] = {
	{ "functions", 'l', NULL, "only what -l takes", set_functions },
	{ "events", 'e', NULL, "only what -e takes", set_events },
	{}
};

static const char *listed_name(const struct function *function)
{
	return function->alias ?: function->name;
}

static int compare_functions(const void *left, const void *right)
{
	const struct function *a = *(struct function *const *)left;
	const struct function *b = *(struct function *const *)right;

	return strcmp(listed_name(a), listed_name(b)) ?: strcmp(a->symbol, b->symbol) ?:
	       strcmp(a->module ?: "", b->module ?: "") ?: (int)a->twin - (int)b->twin;
}

static void print_function(FILE *out, const struct function *function)
{
	const char *selector = function_selector(function);

	fputs("function ", out);
	escape_text(out, listed_name(function), "");
	fprintf(out, "%*s ", max(NAME_WIDTH - (int)strlen(listed_name(function)), 0), "");
	escape_text(out, function->symbol, "");
	if (function->module) {
		fputs(" [", out);
		escape_text(out, function->module, "");
		fputc(']', out);
	}
	if (selector != function->symbol) {
		fputc(' ', out);
		escape_text(out, selector, "");
	}
	fputc('\n', out);
}

static int list_pattern(const struct listing *listing, const char *pattern)
{
	bool of_module = strstr(pattern, ":mod:"), of_system = !of_module && strpbrk(pattern, ":/");
	bool want_functions = listing->functions && !(of_system && listing->events);
	struct function_list functions = {};
	struct str_list events = {};
	int err = 0;

	if (want_functions)
		err = functions_match(pattern, &functions);
	if (!err && listing->events && !of_module)
		err = tracepoints_match(pattern, &events);

	if (functions.nr)
		qsort(functions.items, functions.nr, sizeof(*functions.items), compare_functions);
	for (size_t i = 0; i < functions.nr; i++)
		print_function(listing->out, functions.items[i]);
	for (size_t i = 0; i < events.nr; i++) {
		fputs("event    ", listing->out);
		escape_text(listing->out, events.items[i], "");
		fputc('\n', listing->out);
	}
	if (!err && !functions.nr && !events.nr) {
		if (want_functions)
			functions_explain(pattern);
		else
			tracepoints_explain(pattern);
		err = -ENOENT;
	}
	free(functions.items);
	free(events.items);
	return err;
}

static int list_run(const struct command *cmd, int argc, char **argv)
{
	struct listing listing = {};
	int first = command_parse(cmd, argc, argv, (void *[]){ &listing });
	bool failed = false;
	struct output out;
	int err = 0;

	if (!listing.functions && !listing.events) {
		listing.functions = true;
		listing.events = true;
	}
	output_open(&out, NULL);
	listing.out = out.file;
	if (first == argc)
		failed = list_pattern(&listing, "*");
	for (int i = first; i < argc && (!err || err == -ENOENT); i++) {
		err = list_pattern(&listing, argv[i]);
		failed |= err;
	}
	return output_close(&out, true) || failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static const struct command list_command = {
	.name		= "list",
	.order		= 70,
	.summary	= "show what can be traced under a name",
	.usage		= "[OPTION...] [PATTERN...]",
	.description	=
		"Show the functions that -l PATTERN would trace, each with its name in the\n"
		"source and its symbol, and the tracepoints that -e PATTERN would. Without a\n"
		"PATTERN, show all.\n",
	.examples	=
		"  trace-histogram list kmalloc\n"
		"  trace-histogram list 'ext4_*alloc*'\n"
		"  trace-histogram list 'block:*'\n",
	.options	= { list_options },
	.run		= list_run,
};

COMMAND(list_command);
