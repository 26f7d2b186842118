// SPDX-License-Identifier: GPL-2.0
#include "perf/ring.h"
#include "perf/sample.h"

struct comm_record {
	struct perf_event_header header;
	u32 pid;
	u32 tid;
	char name[];
};

struct task_record {
	struct perf_event_header header;
	u32 pid;
	u32 parent_pid;
	u32 tid;
	u32 parent_tid;
};

struct mmap_record {
	struct perf_event_header header;
	u32 pid;
	u32 tid;
	struct mapping mapping;
	char name[];
};

static const u64 *parse_chain(struct sample *sample, const struct perf_event_attr *attr,
			      const u64 *word)
{
	const u64 *end = word + 1 + *word, *ip = word + 1;

	if (ip < end && *ip == (u64)PERF_CONTEXT_KERNEL) {
		sample->kernel_ips = ++ip;
		if (attr->exclude_callchain_user)
			ip = end;
		while (ip < end && *ip != (u64)PERF_CONTEXT_USER)
			ip++;
		sample->nr_kernel = ip - sample->kernel_ips;
	}
	if (ip < end && *ip == (u64)PERF_CONTEXT_USER) {
		sample->user_ips = ++ip;
		sample->nr_user = end - ip;
	}
	sample->cut = sample->nr_kernel + sample->nr_user >= attr->sample_max_stack;
	return end;
}

static void parse_user_stack(struct sample *sample, u64 regs_mask, const u64 *word)
{
	u64 room;

	sample->user_regs_abi = *word++;
	if (sample->user_regs_abi != PERF_SAMPLE_REGS_ABI_NONE) {
		sample->user_regs = word;
		word += __builtin_popcountll(regs_mask);
	}
	room = *word++;
	if (room) {
		sample->user_stack = word;
		sample->user_stack_size = word[room / sizeof(*word)];
	}
}

void sample_parse(struct sample *sample, const struct perf_event_attr *attr,
		  const struct perf_event_header *record)
{
	const struct ring_sample *head = (const void *)record;
	const u64 *word = head->rest;
	u64 type = attr->sample_type;

	*sample = (struct sample){
		.time		= head->time,
		.pid		= head->pid,
		.tid		= head->tid,
		.ip		= head->ip,
		.period		= 1,
		.user_mode	= (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) ==
				  PERF_RECORD_MISC_USER,
	};
	if (type & PERF_SAMPLE_ADDR)
		sample->address = *word++;
	if (type & PERF_SAMPLE_PERIOD)
		sample->period = *word++;
	if (type & PERF_SAMPLE_CALLCHAIN)
		word = parse_chain(sample, attr, word);
	if (type & PERF_SAMPLE_RAW) {
		sample->raw_size = *(const u32 *)word;
		sample->raw = (const u32 *)word + 1;
		word += (sizeof(u32) + sample->raw_size) / sizeof(*word);
	}
	if (type & PERF_SAMPLE_STACK_USER)
		parse_user_stack(sample, attr->sample_regs_user, word);
	else if (type & PERF_SAMPLE_REGS_USER)
		sample->user_regs_abi = *word;
}

static struct sideband from_comm(const struct comm_record *record)
{
	return (struct sideband){
		.kind	= record->header.misc & PERF_RECORD_MISC_COMM_EXEC ? SIDEBAND_EXEC :
									     SIDEBAND_COMM,
		.pid	= record->pid,
		.tid	= record->tid,
		.name	= record->name,
	};
}

static struct sideband from_task(const struct task_record *record)
{
	return (struct sideband){
		.kind		= record->header.type == PERF_RECORD_FORK ? SIDEBAND_FORK :
									    SIDEBAND_EXIT,
		.pid		= record->pid,
		.tid		= record->tid,
		.parent_pid	= record->parent_pid,
		.parent_tid	= record->parent_tid,
	};
}

static struct sideband from_mmap(const struct mmap_record *record)
{
	return (struct sideband){
		.kind		= SIDEBAND_MMAP,
		.pid		= record->pid,
		.tid		= record->tid,
		.name		= record->name,
		.mapping	= record->mapping,
	};
}

bool sideband_parse(struct sideband *sideband, const struct perf_event_header *record)
{
	if (record->type == PERF_RECORD_COMM)
		*sideband = from_comm((const void *)record);
	else if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
		*sideband = from_task((const void *)record);
	else if (record->type == PERF_RECORD_MMAP2)
		*sideband = from_mmap((const void *)record);
	else
		return false;
	return true;
}
