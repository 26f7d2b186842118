// SPDX-License-Identifier: GPL-2.0
/* Following the processes by perf's records. */
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "perf/sample.h"
#include "symbols/process.h"

static void add_mapping(struct processes *all, const struct sideband *record)
{
	const struct mapping *mapping = &record->mapping;
	struct map_event event = {
		.pid		= record->pid,
		.tid		= record->tid,
		.time		= record->time,
		.offset		= mapping->file_offset,
		.executable	= mapping->prot & PROT_EXEC,
		.file		= {
			.name		= record->name,
			.start		= mapping->start,
			.end		= mapping->start + mapping->size,
			.device		= makedev(mapping->major, mapping->minor),
			.inode		= mapping->inode,
			.generation	= mapping->inode_generation,
			.time		= record->time,
			.build_id	= record->build_id,
		},
	};

	processes_map(all, &event);
}

void processes_follow(struct processes *all, const struct sideband *record)
{
	switch (record->kind) {
	case SIDEBAND_MMAP:
		add_mapping(all, record);
		break;
	case SIDEBAND_EXEC:
		processes_exec(all, record->pid, record->name, record->time);
		break;
	case SIDEBAND_FORK:
		if (record->pid != record->parent_pid && !record->made_up)
			processes_fork(all, record->pid, record->parent_pid, record->time);
		break;
	case SIDEBAND_EXIT:
		if (record->pid == record->tid)
			processes_exit(all, record->pid, record->time);
		break;
	case SIDEBAND_LOST:
		processes_distrust(all, record->time);
		break;
	case SIDEBAND_COMM:
		break;
	}
}
