/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf's records, decoded. Pointers lead into the record, and are valid only during
 * the call that passes them. In a live run, times are CLOCK_MONOTONIC, in ns, and pids
 * are those of our PID namespace, or 0 for the idle task and for tasks outside it.
 */
#ifndef PERF_SAMPLE_H
#define PERF_SAMPLE_H

#include <linux/perf_event.h>

#include "base/span.h"
#include "host/buildid.h"

/* The most frames of one stack, kernel and user together. */
#define SAMPLE_MAX_FRAMES	1024

/* The name of the kernel's own mapping begins with this. */
#define KERNEL_MAPPING		"[kernel.kallsyms]"

#define LOSS_THROTTLED		"throttled"
#define THROTTLED_MEANS		"times that the kernel paused the sampling as too fast"

/* Whatever the samples are of. Nothing in this folder looks inside. */
struct event_source;

/* Counters that were read with a sample. Each has @size words: its value first, and its id. */
struct counters {
	const u64 *words;
	u64 nr;
	u32 size;
	u32 id_at;
};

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
	u64 cgroup;		/* its id, with PERF_SAMPLE_CGROUP */

	/* The trace entry, from common_type on, with PERF_SAMPLE_RAW. */
	const void *raw;
	u32 raw_size;

	/* Call chains, innermost first, without perf's context markers. */
	const u64 *kernel_ips;
	u32 nr_kernel;
	const u64 *user_ips;
	u32 nr_user;
	bool cut;		/* the chains reached the limit on their length */
	u64 cookie;		/* the user chain comes later, in a record with this cookie; or 0 */
	const struct perf_branch_entry *calls;	/* the CPU's own call stack, innermost first */
	u32 nr_calls;
	struct counters counters;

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
	const char *build_id;	/* MMAP, if the record has one */
	bool made_up;		/* FORK: by perf, for a task that was there before */
};

struct ksymbol_record {
	struct perf_event_header header;
	u64 address;
	u32 size;
	u16 type;
	u16 flags;
	char name[];
};

struct cgroup_record {
	struct perf_event_header header;
	u64 id;
	char path[];
};

static inline int record_mode(const struct perf_event_header *record)
{
	return record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

static inline bool record_is_of_guest(const struct perf_event_header *record)
{
	return record_mode(record) == PERF_RECORD_MISC_GUEST_KERNEL ||
	       record_mode(record) == PERF_RECORD_MISC_GUEST_USER;
}

static inline struct span record_body(const struct perf_event_header *record)
{
	return span_between((const char *)(record + 1), (const char *)record + record->size);
}

/*
 * A record must be aligned, and at least a header long; nothing else is taken on trust.
 * @attr is what its event was opened with. These two give 0 if it has no such field.
 */
u64 record_id(const struct perf_event_attr *attr, const struct perf_event_header *record);
u64 record_time(const struct perf_event_attr *attr, const struct perf_event_header *record);
/* The string at @offset, or NULL if it does not end within @record. */
const char *record_string(const struct perf_event_header *record, size_t offset);

/* Returns false if @record is too short. A pid or a CPU that it lacks is -1. */
bool sample_parse(struct sample *sample, const struct perf_event_attr *attr,
		  const struct perf_event_header *record);
/* The same for the record of a deferred user chain. */
bool deferred_parse(struct sample *sample, const struct perf_event_attr *attr,
		    const struct perf_event_header *record);
/* Decode all but the time. Returns false if @record is not about a task or a mapping. */
bool sideband_parse(struct sideband *sideband, const struct perf_event_header *record);

#endif /* PERF_SAMPLE_H */
