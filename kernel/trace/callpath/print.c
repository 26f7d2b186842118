// SPDX-License-Identifier: GPL-2.0
/*
 * What the tracer adds to the text of the trace and trace_pipe files.
 */
#include <linux/trace_events.h>
#include <linux/seq_file.h>

#include "callpath.h"
#include "../trace_output.h"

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

/*
 * Without the overwrite option a full buffer refuses entries, of which ftrace's
 * text shows nothing. A hit ends at its first refusal, so it counts once.
 */
#define REFUSED_FORMAT	"# entries-refused: %lu\n"

static bool reads_cpu(struct trace_iterator *iter, int cpu)
{
	return iter->cpu_file == RING_BUFFER_ALL_CPUS || iter->cpu_file == cpu;
}

void callpath_print_header(struct seq_file *m)
{
	struct trace_iterator *iter = m->private;
	unsigned long refused = 0;
	int cpu;

	for_each_tracing_cpu(cpu) {
		if (reads_cpu(iter, cpu))
			refused += ring_buffer_dropped_events_cpu(iter->array_buffer->buffer, cpu);
	}
	if (refused)
		seq_printf(m, REFUSED_FORMAT, refused);
	trace_default_header(m);
}

/* A pipe has no header, so it tells of those since it last did. */
static void print_newly_refused(struct trace_iterator *iter)
{
	struct array_buffer *array = iter->array_buffer;
	unsigned long refused = 0, total;
	struct callpath_told *told;
	int cpu;

	for_each_tracing_cpu(cpu) {
		if (!reads_cpu(iter, cpu))
			continue;

		/* Clearing the buffer starts its count again. */
		told = &per_cpu_ptr(iter->tr->callpath->cpus, cpu)->told;
		total = ring_buffer_dropped_events_cpu(array->buffer, cpu);
		if (told->stream != array->time_start || told->refused > total)
			*told = (struct callpath_told) { .stream = array->time_start };

		refused += total - told->refused;
		told->refused = total;
	}
	if (refused)
		trace_seq_printf(&iter->seq, REFUSED_FORMAT, refused);
}

enum print_line_t callpath_print_line(struct trace_iterator *iter)
{
	if (iter->tr->trace_flags & (TRACE_ITER_BIN | TRACE_ITER_HEX | TRACE_ITER_RAW))
		return TRACE_TYPE_UNHANDLED;

	/* Only at the top of a batch: an entry that does not fit takes its text back. */
	if (!iter->buffer_iter && !trace_seq_used(&iter->seq))
		print_newly_refused(iter);

	return TRACE_TYPE_UNHANDLED;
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
