// SPDX-License-Identifier: GPL-2.0
#include "cmd/capturing.h"
#include "events/tracer.h"

#define FORMATS	"text|json"

static struct trace_opts *opts_of(void *ctx)
{
	return ctx;
}

static int set_depth(const char *option, const char *arg, u32 *depth)
{
	u64 value;
	int err = opt_number(option, arg, 1, MAX_STACK_DEPTH, &value);

	if (!err)
		*depth = value;
	return err;
}

static int set_max_stack(void *ctx, const char *arg)
{
	return set_depth("--max-stack", arg, &opts_of(ctx)->max_stack);
}

static int set_min_stack(void *ctx, const char *arg)
{
	return set_depth("--min-stack", arg, &opts_of(ctx)->min_stack);
}

static int set_summary(void *ctx, const char *arg)
{
	opts_of(ctx)->summary = true;
	return 0;
}

static int set_failure(void *ctx, const char *arg)
{
	opts_of(ctx)->failure = true;
	return 0;
}

static int set_min_latency(void *ctx, const char *arg)
{
	return opt_duration("--min-latency", arg, &opts_of(ctx)->min_latency_ns);
}

static int set_format(void *ctx, const char *arg)
{
	int choice = opt_choice("--format", arg, FORMATS);

	opts_of(ctx)->json = choice == 1;
	return min(choice, 0);
}

static int set_output(void *ctx, const char *arg)
{
	opts_of(ctx)->output = arg;
	return 0;
}

static const struct opt trace_options[] = {
	{ "summary", 0, NULL, "print only the calls, errors and time of each system call",
	  set_summary },
	{ "failure", 0, NULL, "only the system calls that failed", set_failure },
	{ "min-latency", 0, "TIME", "only the system calls that took this long, such as 5ms",
	  set_min_latency },
	{ "max-stack", 0, "N", "show a stack under each event, of at most N frames",
	  set_max_stack },
	{ "min-stack", 0, "N", "show stacks, and leave out events with fewer than N frames",
	  set_min_stack },
	{ "format", 0, FORMATS, "lines of text, or a JSON object on each line", set_format },
	{ "output", 'o', "FILE", "write there instead of to standard output", set_output },
	{}
};

static int trace_run(const struct command *cmd, int argc, char **argv)
{
	struct capture_opts capture = {};
	struct trace_opts opts = {};
	int first = command_parse(cmd, argc, argv, (void *[]){ &capture, &capture, &opts });
	int status = capture_prepare(cmd, &capture, NULL, argv + first);

	if (!status) {
		struct run *run = run_new(&capture);

		status = run_exit_status(tracer_run(run, &opts));
		run_free(run);
	}
	capture_opts_release(&capture);
	return status;
}

static const struct command trace_command = {
	.name		= "trace",
	.order		= 50,
	.summary	= "print events one by one, with arguments and stacks",
	.usage		= "[OPTION...] [[--] COMMAND...]",
	.description	=
		"Print events as they happen, in time order, in the layout of 'perf trace'.\n"
		"Here -e also takes system calls, by name or glob, or all as 'syscalls', which\n"
		"is the default. 'EVENT/call-graph=fp/' adds stacks to that event alone, and\n"
		"-l 'FUNCTION $params' shows the function's parameters. With a COMMAND, only it\n"
		"and its children are traced. Pipe the output into trace-histogram to rank it.\n",
	.examples	=
		"  trace-histogram trace -e 'open*' --max-events 4\n"
		"  trace-histogram trace --summary -- make\n"
		"  trace-histogram trace --min-latency 10ms -e '!futex,poll' -p 1234\n"
		"  trace-histogram trace -F min --max-stack 7 --max-events 1 sleep 1\n"
		"  trace-histogram trace -e 'ext4:*/call-graph=fp/' --max-events 4 --cpu 3\n"
		"  trace-histogram trace -l 'kmalloc $params' --filter 'size > 4096' -- make\n",
	.options	= { source_options, target_options, trace_options },
	.takes_command	= true,
	.run		= trace_run,
};

COMMAND(trace_command);
