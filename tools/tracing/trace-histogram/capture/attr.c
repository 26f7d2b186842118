// SPDX-License-Identifier: GPL-2.0
#include <event-parse.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "capture/attr.h"
#include "capture/timer.h"
#include "capture/tracing.h"

struct perf_event_attr attr_dummy(void)
{
	return (struct perf_event_attr){
		.type		= PERF_TYPE_SOFTWARE,
		.size		= sizeof(struct perf_event_attr),
		.config		= PERF_COUNT_SW_DUMMY,
		.sample_period	= 1,
		.sample_type	= RING_SAMPLE_TYPE,
		.sample_id_all	= 1,
		.disabled	= 1,
		.use_clockid	= 1,
		.clockid	= CLOCK_MONOTONIC,
	};
}

struct perf_event_attr attr_sideband(const struct consumer *consumer)
{
	struct perf_event_attr attr = attr_dummy();

	attr.task = 1;
	attr.comm = 1;
	attr.comm_exec = 1;
	attr.mmap = consumer->maps || consumer->data_maps;
	attr.mmap2 = attr.mmap;
	attr.mmap_data = consumer->data_maps;
	return attr;
}

static void attr_set_stacks(struct perf_event_attr *attr, const struct event_source *source)
{
	int longest = min(read_sysctl("kernel/perf_event_max_stack", PERF_MAX_STACK_DEPTH),
			  SAMPLE_MAX_FRAMES / 2);

	if (source->stack || source->call_graph == CALL_GRAPH_FP || source->needs_caller) {
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr->exclude_callchain_user = source->call_graph != CALL_GRAPH_FP;
		attr->sample_max_stack = source->stack || source->call_graph ? longest : 2;
	}
	if (source->call_graph == CALL_GRAPH_DWARF && source->user_regs) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = source->user_regs;
		attr->sample_stack_user = source->user_stack_size;
	} else if (source->user_abi) {
		/* The ABI comes only with a register. */
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user = 1;
	}
}

int attr_for_source(const struct session *session, struct event_source *source)
{
	struct perf_event_attr *attr = &source->attr;

	*attr = attr_dummy();
	switch (source->kind) {
	case SOURCE_MINOR_FAULT:
	case SOURCE_MAJOR_FAULT:
		attr->config = source->kind == SOURCE_MINOR_FAULT ? PERF_COUNT_SW_PAGE_FAULTS_MIN :
								    PERF_COUNT_SW_PAGE_FAULTS_MAJ;
		attr->sample_type |= PERF_SAMPLE_ADDR;
		break;
	case SOURCE_TIMER:
		attr->config = PERF_COUNT_SW_CPU_CLOCK;
		if (timer_period(session, source, &attr->sample_period))
			return -EUSAGE;
		attr->sample_type |= PERF_SAMPLE_PERIOD;
		attr->exclude_idle = session_has_targets(session);
		break;
	default:
		source->refused = !source->format;
		if (source->refused)
			return 0;
		attr->type = PERF_TYPE_TRACEPOINT;
		attr->config = source->format->id;
		/* Without the period, an event that counts nanoseconds gives a sample for each. */
		attr->sample_type |= PERF_SAMPLE_PERIOD | (source->raw ? PERF_SAMPLE_RAW : 0);
	}
	attr_set_stacks(attr, source);
	return 0;
}

int attr_open(const struct perf_event_attr *attr, int pid, int cpu, unsigned long flags)
{
	/* The kernel writes to it if it finds the size wrong. */
	struct perf_event_attr copy = *attr;
	int fd = syscall(SYS_perf_event_open, &copy, pid, cpu, -1, flags | PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}
