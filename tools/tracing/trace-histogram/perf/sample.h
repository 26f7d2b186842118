/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf's records, decoded. Pointers lead into the ring buffer, and are valid only
 * during the call that passes them. Times are CLOCK_MONOTONIC, in ns. Pids are those
 * of our PID namespace, and 0 for the idle task and for tasks outside it.
 */
#ifndef PERF_SAMPLE_H
#define PERF_SAMPLE_H

#include <linux/perf_event.h>

#include "base/util.h"

/* The most frames of one stack, kernel and user together. */
#define SAMPLE_MAX_FRAMES	1024

/* Whatever the samples are of. Nothing in this folder looks inside. */
struct event_source;

struct sample {
	struct event_source *source;
	u64 time;
	int pid;
	int tid;
	int cpu;
	const char *comm;	/* interned; NULL unless the consumer wants names */
	bool user_mode;		/* @ip is in user space */
	u64 ip;
	u64 address;		/* what a page fault touched */
	u64 period;

	/* The trace entry, from common_type on, with PERF_SAMPLE_RAW. */
	const void *raw;
	u32 raw_size;

	/* Call chains, innermost first, without perf's context markers. */
	const u64 *kernel_ips;
	u32 nr_kernel;
	const u64 *user_ips;
	u32 nr_user;
	bool cut;		/* the chains reached the limit on their length */

	/* For unwinding: the registers in attr.sample_regs_user, lowest bit first, or NULL. */
	const u64 *user_regs;
	u64 user_regs_abi;
	const void *user_stack;
	u64 user_stack_size;	/* bytes that were really copied */
};

enum sideband_kind {
	SIDEBAND_MMAP,
	SIDEBAND_COMM,
	SIDEBAND_EXEC,		/* with the new name; the old mappings are gone */
	SIDEBAND_FORK,		/* a thread, if pid == parent_pid */
	SIDEBAND_EXIT,		/* of a thread */
	SIDEBAND_LOST,		/* some of these records were lost; only @time is set */
};

/* Laid out as in PERF_RECORD_MMAP2. */
struct mapping {
	u64 start;
	u64 size;
	u64 file_offset;
	u32 major;
	u32 minor;
	u64 inode;
	u64 inode_generation;
	u32 prot;
	u32 flags;
};

/* Only what happens during the run is told: read /proc for what was there before. */
struct sideband {
	enum sideband_kind kind;
	u64 time;
	int pid;
	int tid;
	int parent_pid;		/* FORK */
	int parent_tid;
	const char *name;	/* COMM, EXEC: the task's; MMAP: the path, "//anon", "[vdso]"... */
	struct mapping mapping;	/* MMAP */
};


/* Decode @record, a sample of an event that was opened with @attr. */
void sample_parse(struct sample *sample, const struct perf_event_attr *attr,
		  const struct perf_event_header *record);
/* Decode all but the time. Returns false if @record is not about a task or a mapping. */
bool sideband_parse(struct sideband *sideband, const struct perf_event_header *record);

#endif /* PERF_SAMPLE_H */
