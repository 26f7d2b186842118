/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a session hands to its consumer. Pointers lead into the ring buffer,
 * and are valid during the call only. Times are CLOCK_MONOTONIC, in ns. Pids
 * are those of our PID namespace, 0 for the idle task and for tasks outside it.
 */
#ifndef CAPTURE_SAMPLE_H
#define CAPTURE_SAMPLE_H

#include "model/frame.h"

struct event_source;

/* Losses beside those of model/model.h. */
#define LOSS_KPROBE	"kprobe_missed"
#define LOSS_THROTTLED	"throttled"
#define LOSS_SIDEBAND	"sideband"
#define LOSS_HOTPLUG	"hotplug"
#define LOSS_UNFOLLOWED	"unfollowed"
#define LOSS_UNTRACED	"untraced"
#define LOSS_FTRACE_OFF	"ftrace_off"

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

	/* The trace entry, from common_type on, if source->raw. */
	const void *raw;
	u32 raw_size;

	/* Call chains, innermost first, without perf's context markers. */
	const u64 *kernel_ips;
	u32 nr_kernel;
	const u64 *user_ips;	/* CALL_GRAPH_FP */
	u32 nr_user;
	bool cut;		/* the chains reached the limit on their length */

	/* CALL_GRAPH_DWARF: the registers in source->user_regs, lowest bit first, or NULL. */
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
	SIDEBAND_LOST,		/* records of these kinds were; it has only a time */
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

/* Embed this, and find your own state with container_of(). All calls but sample are optional. */
struct consumer {
	bool ordered;		/* wait for late records, to keep strictly to time order */
	bool names;		/* fill in sample->comm; it implies @ordered, as do the next */
	bool maps;		/* tell of executable mappings */
	bool data_maps;		/* and of all others */

	/* Every source exists, and none fires yet. */
	void (*ready)(struct consumer *consumer);
	/* Not called for our own hits, filtered pids, or a call's second entry point. */
	void (*sample)(struct consumer *consumer, const struct sample *sample);
	/* Called if names or maps is set. */
	void (*sideband)(struct consumer *consumer, const struct sideband *record);
	/* @name is LOSS_LOST for a full ring buffer, told in place. @cpu may be -1. */
	void (*loss)(struct consumer *consumer, const char *name, const char *what, int cpu,
		     u64 count);
	/* After each batch of records: the time to flush output. */
	void (*flush)(struct consumer *consumer);
};

#define SAMPLE_MAX_FRAMES	1024

/*
 * Name the kernel frames of @sample, without the tracer's own, as the callpath
 * tracer would. @frames has room for SAMPLE_MAX_FRAMES. Returns how many there are.
 */
u32 sample_kernel_frames(const struct sample *sample, const struct frame **frames);

#endif /* CAPTURE_SAMPLE_H */
