// SPDX-License-Identifier: GPL-2.0
/*
 * The "callpath" tracer: hits that come from ftrace's function hooks.
 */
#include <linux/ftrace.h>

#include "hit.h"

/* Out of line, and with an origin of its own, so that the usual hit need not keep one. */
static noinline struct callpath_node *
function_rewalk(struct callpath_table *table, struct callpath_node *leaf, unsigned long ip,
		struct ftrace_regs *fregs, enum callpath_record record)
{
	struct callpath_origin origin = {
		.subject	= &table->root,
		.ip		= ip,
		.seen_as	= ip + MCOUNT_INSN_SIZE,
	};

	callpath_origin_ftrace(&origin, fregs);
	return callpath_hit_rewalk(table, leaf, &origin, record >= CALLPATH_RECORD_ID);
}

static __always_inline void function_hit(struct callpath_hit hit, unsigned int options,
					 unsigned long ip, unsigned long parent_ip,
					 struct ftrace_regs *fregs)
{
	enum callpath_record record = READ_ONCE(hit.cp->record);
	struct callpath_origin origin = { };
	struct callpath_node *leaf;

	callpath_hit_set_options(&hit, options);
	callpath_origin_ftrace(&origin, fregs);
	leaf = callpath_orc_walk(hit.table, &hit.table->root, ip, origin.sp, origin.bp);
	if (callpath_hit_needs_rewalk(&hit, leaf))
		leaf = function_rewalk(hit.table, leaf, ip, fregs, record);
	callpath_hit_count(&hit, leaf);

	if (record != CALLPATH_RECORD_NONE) {
		if (unlikely(callpath_is_return_hook(parent_ip))) {
			callpath_origin_ftrace(&origin, fregs);
			parent_ip = callpath_real_caller(hit.table, leaf, parent_ip, origin.sp);
		}
		callpath_output(hit.cp, hit.table, record, leaf, ip, parent_ip, hit.irqflags);
	}

	callpath_hit_end(&hit);
}

static void callpath_function_call(unsigned long ip, unsigned long parent_ip,
				   struct ftrace_ops *op, struct ftrace_regs *fregs)
{
	struct callpath_hit hit;
	unsigned int options;

	if (!callpath_hit_enter(&hit, op->private, true))
		return;

	/* The usual hit gets a copy of the code from which the options are compiled out. */
	options = READ_ONCE(hit.cp->options);
	if (likely(!options))
		function_hit(hit, 0, ip, parent_ip, fregs);
	else
		function_hit(hit, options, ip, parent_ip, fregs);
}

/*
 * These choose the record mode for one run of the tracer, which is what
 * trace-cmd's -O can reach. ftrace keeps one value for all instances, so they
 * only show the last choice made in any; callpath/record shows an instance's.
 */
static struct tracer_opt record_options[] = {
	{ .name = "callpath-none",	.bit = BIT(CALLPATH_RECORD_NONE) },
	{ .name = "callpath-call",	.bit = BIT(CALLPATH_RECORD_CALL) },
	{ .name = "callpath-id",	.bit = BIT(CALLPATH_RECORD_ID) },
	{ .name = "callpath-stack",	.bit = BIT(CALLPATH_RECORD_STACK) },
	{ }
};

static struct tracer_flags record_flags = { .opts = record_options, .per_instance = true };

static void end_record_option(struct callpath *cp)
{
	record_flags.val = 0;
	WRITE_ONCE(cp->record, READ_ONCE(cp->usual_record));
}

/* Set the mode that applies while no option overrides it, and end any option. */
void callpath_set_record(struct callpath *cp, enum callpath_record record)
{
	WRITE_ONCE(cp->usual_record, record);
	end_record_option(cp);
}

/* The nop tracer was chosen, which is how tools such as trace-cmd stop all tracing. */
void callpath_stop(struct trace_array *tr)
{
	struct callpath *cp = READ_ONCE(tr->callpath);

	if (!cp)
		return;

	callpath_timer_stop(cp);
	end_record_option(cp);
}

static int callpath_tracer_set_flag(struct trace_array *tr, u32 old_flags, u32 bit, int set)
{
	struct callpath *cp = tr->callpath;

	if (!cp)
		return -ENOMEM;

	if (set || READ_ONCE(cp->record) == __ffs(bit))
		end_record_option(cp);
	if (set)
		WRITE_ONCE(cp->record, __ffs(bit));
	return 0;
}

/* set_ftrace_filter is being replaced: departed.c must not add to it from the old one. */
void callpath_filter_reset(struct trace_array *tr)
{
	struct callpath *cp = READ_ONCE(tr->callpath);

	if (cp)
		WRITE_ONCE(cp->filter_resets, cp->filter_resets + 1);
}

/* A change of tracer clears the ring buffer, and with it the need for old names. */
static void set_tracing(struct trace_array *tr, bool on)
{
	callpath_lock();
	callpath_forget_departed(tr->callpath);
	WRITE_ONCE(tr->callpath->tracing, on);
	callpath_unlock();
}

static int callpath_tracer_init(struct trace_array *tr)
{
	int ret;

	if (!tr->ops)
		return -ENOMEM;

	ret = callpath_use(tr);
	if (ret)
		return ret;

	ftrace_init_array_ops(tr, callpath_function_call);
	ret = register_ftrace_function(tr->ops);
	if (ret) {
		ftrace_reset_array_ops(tr);
		callpath_unuse(tr);
		return ret;
	}
	tracing_start_cmdline_record();

	/* Do this last, so that a failure keeps the old counts and set-up is not counted. */
	callpath_start(tr);
	set_tracing(tr, true);
	return 0;
}

static void callpath_tracer_reset(struct trace_array *tr)
{
	set_tracing(tr, false);
	unregister_ftrace_function(tr->ops);
	tracing_stop_cmdline_record();
	ftrace_reset_array_ops(tr);
	callpath_unuse(tr);
	end_record_option(tr->callpath);
}

/* A new reader may have missed the definitions of ids, so have output.c repeat them. */
static void callpath_tracer_start(struct trace_array *tr)
{
	WRITE_ONCE(tr->callpath->readers, READ_ONCE(tr->callpath->readers) + 1);
}

static void callpath_tracer_pipe_open(struct trace_iterator *iter)
{
	callpath_tracer_start(iter->tr);
}

static struct tracer callpath_tracer __read_mostly = {
	.name		= "callpath",
	.init		= callpath_tracer_init,
	.reset		= callpath_tracer_reset,
	.start		= callpath_tracer_start,
	.pipe_open	= callpath_tracer_pipe_open,
	.print_header	= callpath_print_header,
	.print_line	= callpath_print_line,
	.flags		= &record_flags,
	.set_flag	= callpath_tracer_set_flag,
	.allow_instances = true,
};

static int __init callpath_tracer_register(void)
{
	return register_tracer(&callpath_tracer);
}
core_initcall(callpath_tracer_register);
