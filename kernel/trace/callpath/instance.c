// SPDX-License-Identifier: GPL-2.0
/*
 * The life of an instance's tables.
 *
 * A table only grows. To drain or resize it, or to make it forget a module,
 * we put an empty one in its place and move its counts, by name, to the
 * instance's retired paths.
 *
 * Hits run with interrupts off, and only online CPUs touch their tables. So a
 * table that its CPU swaps out in an interrupt is at once out of use, whether
 * or not RCU is watching.
 */
#include <linux/sched/signal.h>
#include <linux/cpuhotplug.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/cpu.h>
#include <linux/mm.h>

#include "callpath.h"

#define DEFAULT_SIZE_KB		2048
#define DEFAULT_MAX_DEPTH	64

static DEFINE_MUTEX(callpath_mutex);
static LIST_HEAD(allocated_instances);
static enum cpuhp_state hotplug_state;

/* The task in callpath_lock(), whose calls are the tracer's own. */
struct task_struct *callpath_owner __read_mostly;

/* Nests inside trace_types_lock and event_mutex. Also holds off CPU hotplug. */
void callpath_lock(void)
{
	mutex_lock(&callpath_mutex);
	cpus_read_lock();
	WRITE_ONCE(callpath_owner, current);
}

void callpath_unlock(void)
{
	WRITE_ONCE(callpath_owner, NULL);
	cpus_read_unlock();
	mutex_unlock(&callpath_mutex);
}

/* The instance's state, made on the first call. NULL if that fails. */
struct callpath *callpath_of(struct trace_array *tr)
{
	struct callpath *cp = tr->callpath;

	lockdep_assert_held(&callpath_mutex);
	if (cp)
		return cp;

	cp = kzalloc(sizeof(*cp), GFP_KERNEL);
	if (!cp)
		return NULL;

	cp->cpus = alloc_percpu(struct callpath_cpu);
	if (!cp->cpus) {
		kfree(cp);
		return NULL;
	}

	cp->tr = tr;
	cp->record = CALLPATH_RECORD_STACK;
	cp->size_kb = DEFAULT_SIZE_KB;
	cp->max_depth = DEFAULT_MAX_DEPTH;
	callpath_report_init(&cp->retired);
	tr->callpath = cp;
	return cp;
}

/* All sources must have stopped. Called without the lock. */
void callpath_free(struct callpath *cp)
{
	struct callpath_cpu *state;
	int cpu;

	if (cp->allocated) {
		cpuhp_state_remove_instance_nocalls(hotplug_state, &cp->hotplug);
		callpath_lock();
		list_del(&cp->list);
		callpath_unlock();
	}

	for_each_possible_cpu(cpu) {
		state = per_cpu_ptr(cp->cpus, cpu);
		callpath_table_free(state->table);
		kvfree(state->scratch);
	}
	callpath_report_clear(&cp->retired);
	kvfree(cp->pipe.text);
	free_percpu(cp->cpus);
	cp->tr->callpath = NULL;
	kfree(cp);
}

/* Refuse a size that would wake the OOM killer rather than fail. */
static bool tables_fit(unsigned int size_kb, unsigned int tables)
{
	return (u64)size_kb * SZ_1K * tables / PAGE_SIZE < si_mem_available();
}

static struct callpath_table *new_table(struct callpath *cp, int cpu, unsigned int size_kb,
					unsigned int max_depth)
{
	struct callpath_cpu *state = per_cpu_ptr(cp->cpus, cpu);
	struct callpath_table *table;

	if (!tables_fit(size_kb, 1))
		return NULL;

	if (!state->scratch) {
		state->scratch = kvzalloc_node(CALLPATH_NR_SCRATCH * sizeof(*state->scratch),
					       GFP_KERNEL | __GFP_NOWARN, cpu_to_node(cpu));
		if (!state->scratch)
			return NULL;
	}

	table = callpath_table_alloc((unsigned long)size_kb * SZ_1K, cpu_to_node(cpu));
	if (table) {
		table->scratch = state->scratch;
		callpath_table_reset(table, max_depth);
	}
	return table;
}

static void swap_tables(void *data)
{
	struct callpath_cpu *state = data;
	struct callpath_table *table = state->table;

	WRITE_ONCE(state->table, state->other);
	state->other = table;
}

static void swap_tables_on(struct callpath *cp, int cpu)
{
	struct callpath_cpu *state = per_cpu_ptr(cp->cpus, cpu);

	if (cpu_online(cpu))
		smp_call_function_single(cpu, swap_tables, state, true);
	else
		swap_tables(state);
}

static void add_counters(struct callpath_totals *totals, struct callpath_table *table)
{
	int i;

	for (i = 0; i < CALLPATH_NR_COUNTERS; i++)
		totals->counters[i] += local_read(&table->counters[i]);
}

/* Keep the counts of a table that is out of use. */
static void retire_table(struct callpath *cp, struct callpath_table *table)
{
	add_counters(&cp->totals, table);
	cp->totals.counters[CALLPATH_DROPPED] += callpath_report_add_table(&cp->retired, table);
}

/* Give every online CPU a new table, or none of them. */
static int replace_tables(struct callpath *cp, unsigned int size_kb, unsigned int max_depth)
{
	struct callpath_cpu *state;
	int ret = 0;
	int cpu;

	for_each_online_cpu(cpu) {
		state = per_cpu_ptr(cp->cpus, cpu);
		state->other = new_table(cp, cpu, size_kb, max_depth);
		if (!state->other) {
			ret = -ENOMEM;
			break;
		}
	}

	for_each_possible_cpu(cpu) {
		state = per_cpu_ptr(cp->cpus, cpu);
		if (!ret) {
			swap_tables_on(cp, cpu);
			if (state->other)
				retire_table(cp, state->other);
		}
		callpath_table_free(state->other);
		state->other = NULL;
	}
	return ret;
}

/* Give a CPU an empty table, keeping the counts or not. This cannot fail. */
static void empty_table(struct callpath *cp, int cpu, bool keep)
{
	struct callpath_cpu *state = per_cpu_ptr(cp->cpus, cpu);

	if (!state->table || !local_read(&state->table->counters[CALLPATH_HITS]))
		return;

	state->other = new_table(cp, cpu, cp->size_kb, cp->max_depth);
	swap_tables_on(cp, cpu);
	if (keep)
		retire_table(cp, state->other);

	/* Out of memory: reuse the old one. Hits in between count as missed. */
	if (!state->table) {
		callpath_table_reset(state->other, cp->max_depth);
		swap_tables_on(cp, cpu);
	}
	callpath_table_free(state->other);
	state->other = NULL;
}

/* A source is about to start: make sure that there are tables. */
int callpath_allocate(struct trace_array *tr)
{
	struct callpath *cp = callpath_of(tr);
	int ret;

	if (!cp)
		return -ENOMEM;

	if (cp->allocated)
		return 0;

	if (!hotplug_state)
		return -ENODEV;

	if (!tables_fit(cp->size_kb, num_online_cpus()))
		return -ENOMEM;

	ret = replace_tables(cp, cp->size_kb, cp->max_depth);
	if (ret)
		return ret;

	cpuhp_state_add_instance_nocalls_cpuslocked(hotplug_state, &cp->hotplug);
	list_add(&cp->list, &allocated_instances);
	cp->allocated = true;
	return 0;
}

/* For triggers and timers, whose counts the start of the tracer must spare. */
int callpath_use(struct trace_array *tr)
{
	int ret;

	callpath_lock();
	ret = callpath_allocate(tr);
	if (!ret)
		tr->callpath->users++;
	callpath_unlock();
	return ret;
}

void callpath_unuse(struct trace_array *tr)
{
	callpath_lock();
	tr->callpath->users--;
	callpath_unlock();
}

/* The paths counted so far are kept. On failure nothing changes. */
int callpath_resize(struct callpath *cp, unsigned int size_kb, unsigned int max_depth)
{
	int ret;

	lockdep_assert_held(&callpath_mutex);
	if (size_kb == cp->size_kb && max_depth == cp->max_depth)
		return 0;

	if (!tables_fit(size_kb, num_online_cpus()))
		return -ENOMEM;

	if (cp->allocated) {
		ret = replace_tables(cp, size_kb, max_depth);
		if (ret)
			return ret;
	}

	cp->size_kb = size_kb;
	cp->max_depth = max_depth;
	return 0;
}

void callpath_set_option(struct callpath *cp, enum callpath_option option, bool on)
{
	lockdep_assert_held(&callpath_mutex);
	WRITE_ONCE(cp->options, on ? cp->options | option : cp->options & ~option);
}

void callpath_clear(struct callpath *cp)
{
	int cpu;

	lockdep_assert_held(&callpath_mutex);
	for_each_possible_cpu(cpu) {
		empty_table(cp, cpu, false);
		local_set(&per_cpu_ptr(cp->cpus, cpu)->unserved, 0);
	}

	callpath_report_clear(&cp->retired);
	memset(&cp->totals, 0, sizeof(cp->totals));
	memset(&cp->announced, 0, sizeof(cp->announced));

	/* What an earlier reader left. A present one owns its text. */
	if (!cp->pipe.busy) {
		kvfree(cp->pipe.text);
		memset(&cp->pipe, 0, sizeof(cp->pipe));
	}
}

/*
 * Move the counts to the retired paths, from @cpu on, until those grow large.
 * Return the CPU to go on with, or nr_cpu_ids if none is left.
 */
unsigned int callpath_drain(struct callpath *cp, unsigned int cpu)
{
	lockdep_assert_held(&callpath_mutex);
	for_each_set_bit_from(cpu, cpumask_bits(cpu_possible_mask), nr_cpu_ids) {
		if (cp->retired.bytes > cp->retired.limit / 2)
			return cpu;
		empty_table(cp, cpu, true);
	}
	return nr_cpu_ids;
}

/* Retire every table, in any instance, that has a node for which @match is true. */
void callpath_retire_matching(callpath_node_fn match, void *data)
{
	struct callpath_table *table;
	struct callpath *cp;
	int cpu;

	lockdep_assert_held(&callpath_mutex);
	if (list_empty(&allocated_instances))
		return;

	/* Let the hits in progress add their nodes first. */
	kick_all_cpus_sync();

	list_for_each_entry(cp, &allocated_instances, list) {
		for_each_possible_cpu(cpu) {
			table = per_cpu_ptr(cp->cpus, cpu)->table;
			if (table && callpath_table_each(table, match, data))
				empty_table(cp, cpu, true);
		}
	}
}

void callpath_read_totals(struct callpath *cp, struct callpath_totals *totals)
{
	struct callpath_cpu *state;
	long unserved;
	int cpu;

	lockdep_assert_held(&callpath_mutex);
	*totals = cp->totals;

	for_each_possible_cpu(cpu) {
		state = per_cpu_ptr(cp->cpus, cpu);
		if (state->table)
			add_counters(totals, state->table);

		unserved = local_read(&state->unserved);
		totals->counters[CALLPATH_HITS] += unserved;
		totals->counters[CALLPATH_MISSED] += unserved;
	}
}

/* Add all paths to @report, leaving them in place. */
int callpath_read_paths(struct callpath *cp, struct callpath_report *report)
{
	struct callpath_table *table;
	int cpu;

	lockdep_assert_held(&callpath_mutex);
	if (!cp->allocated)
		return 0;

	/* If tracing has just stopped, let the last hits finish. */
	kick_all_cpus_sync();

	for_each_possible_cpu(cpu) {
		if (fatal_signal_pending(current))
			return -EINTR;

		table = per_cpu_ptr(cp->cpus, cpu)->table;
		if (table && callpath_report_add_table(report, table))
			return -ENOMEM;
	}
	return callpath_report_add_report(report, &cp->retired);
}

/* How much of the fullest table is in use. */
unsigned long callpath_used_bytes(struct callpath *cp)
{
	struct callpath_table *table;
	long most = 0;
	int cpu;

	lockdep_assert_held(&callpath_mutex);
	for_each_possible_cpu(cpu) {
		table = per_cpu_ptr(cp->cpus, cpu)->table;
		if (table)
			most = max(most, local_read(&table->used));
	}
	return most;
}

/* Runs on @cpu. The hotplug lock keeps out all who hold callpath_lock(). */
static int callpath_cpu_online(unsigned int cpu, struct hlist_node *node)
{
	struct callpath *cp = hlist_entry(node, struct callpath, hotplug);
	struct callpath_cpu *state = per_cpu_ptr(cp->cpus, cpu);

	/* Without memory the CPU still comes up, and its hits are missed. */
	if (!state->table) {
		WRITE_ONCE(callpath_owner, current);
		state->other = new_table(cp, cpu, cp->size_kb, cp->max_depth);
		swap_tables_on(cp, cpu);
		WRITE_ONCE(callpath_owner, NULL);
	}
	return 0;
}

static int __init callpath_instances_init(void)
{
	int ret;

	ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "trace/callpath:online",
				      callpath_cpu_online, NULL);
	if (ret < 0)
		return ret;

	hotplug_state = ret;
	callpath_find_landmarks();
	return 0;
}
core_initcall(callpath_instances_init);
