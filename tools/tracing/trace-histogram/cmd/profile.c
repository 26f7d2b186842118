// SPDX-License-Identifier: GPL-2.0
#include "base/diag.h"
#include "cmd/capturing.h"

#define TIMERS	"all|one"

struct timer_opts {
	u64 hz;
	bool in_turn;
};

static int set_freq(void *ctx, const char *arg)
{
	struct timer_opts *timer = ctx;

	if (!span_to_dec(span_of(arg), &timer->hz) || timer->hz <= TIMER_MAX_HZ)
		return opt_number("--freq", arg, 1, TIMER_MAX_HZ, &timer->hz);
	diag_error("--freq %s would swamp the machine with interrupts; give at most %d", arg,
		   TIMER_MAX_HZ);
	return -EINVAL;
}

static int set_timer(void *ctx, const char *arg)
{
	int choice = opt_choice("--timer", arg, TIMERS);

	((struct timer_opts *)ctx)->in_turn = choice == 1;
	return min(choice, 0);
}

static const struct opt timer_options[] = {
	{ "freq", 0, "HZ", "ticks a second, up to 10000 (default: 997)", set_freq },
	{ "timer", 0, TIMERS, "each tick fires on every CPU (the default), or on one CPU in turn",
	  set_timer },
	{}
};

static int profile_run(const struct command *cmd, int argc, char **argv)
{
	struct capture_opts opts = {};
	struct report_opts report = {};
	struct timer_opts timer = {};
	int first = command_parse(cmd, argc, argv, (void *[]){ &timer, &opts, &opts, &report });
	int status;

	status = capture_prepare(cmd, &opts, &report, argv + first) ?: report_prepare(&report);
	if (!status) {
		struct run *run = run_new(&opts);

		sources_add_timer(&run->session, timer.hz, timer.in_turn);
		status = capture_and_report(run, &report, 0);
		run_free(run);
	}
	report_release(&report);
	capture_opts_release(&opts);
	return status;
}

static const struct command profile_command = {
	.name		= "profile",
	.order		= 40,
	.summary	= "count what a timer interrupts",
	.usage		= "[OPTION...] [[--] COMMAND...]",
	.description	=
		"Find out where the time goes: count the paths that a timer interrupts, and rank\n"
		"them. A sample in the kernel has its whole kernel path, and one in user space\n"
		"its function; --call-graph adds the user callers to both. With a COMMAND, only\n"
		"it and its children are sampled; without, every task is, until Ctrl-C.\n",
	.examples	=
		"  trace-histogram profile --format table -d 10\n"
		"  trace-histogram profile --call-graph dwarf --lines -- ./server\n"
		"  trace-histogram profile --call-graph fp -p 1234 --format svg -o flame.svg\n"
		"  trace-histogram profile --freq 99 --timer one --cost\n",
	.options	= { timer_options, target_options, counting_options, report_options },
	.takes_command	= true,
	.run		= profile_run,
};

COMMAND(profile_command);
