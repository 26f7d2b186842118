// SPDX-License-Identifier: GPL-2.0
/*
 * The text of the tracer's own entries, in the trace and trace_pipe files.
 */
#include <linux/trace_events.h>

#include "../trace_output.h"
#include "compat.h"

static enum print_line_t print_id(struct trace_iterator *iter, int flags, struct trace_event *event)
{
	struct callpath_entry *entry = container_of(iter->ent, struct callpath_entry, ent);
	struct trace_seq *s = &iter->seq;

	trace_seq_printf(s, "callpath: id=%llx ", entry->id);
	seq_print_ip_sym(s, entry->ip + trace_text_delta(iter->tr), flags);
	trace_seq_putc(s, '\n');

	return trace_handle_return(s);
}

static enum print_line_t print_definition(struct trace_iterator *iter, int flags,
					  struct trace_event *event)
{
	struct callpath_def_entry *entry = container_of(iter->ent, struct callpath_def_entry, ent);
	struct trace_seq *s = &iter->seq;
	int i;

	trace_seq_printf(s, "callpath_def: id=%llx depth=%u first=%u flags=%u",
			 entry->id, entry->depth, entry->first, entry->flags);
	for (i = 0; i < CALLPATH_DEF_FRAMES && entry->first + i < entry->depth; i++) {
		trace_seq_puts(s, " <= ");
		seq_print_ip_sym(s, entry->frames[i] + trace_text_delta(iter->tr),
				 flags | TRACE_ITER_SYM_OFFSET);
	}
	trace_seq_putc(s, '\n');

	return trace_handle_return(s);
}

static struct trace_event_functions id_funcs = {
	.trace	= print_id,
};

static struct trace_event_functions definition_funcs = {
	.trace	= print_definition,
};

static struct trace_event callpath_events[] = {
	{ .type = TRACE_CALLPATH,	.funcs = &id_funcs },
	{ .type = TRACE_CALLPATH_DEF,	.funcs = &definition_funcs },
};

static int __init callpath_print_init(void)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(callpath_events); i++) {
		if (!register_trace_event(&callpath_events[i]))
			return -EBUSY;
	}
	return 0;
}
core_initcall(callpath_print_init);
