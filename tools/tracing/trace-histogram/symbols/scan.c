// SPDX-License-Identifier: GPL-2.0
/* The mappings of processes that were running before the side-band was on. */
#include <stdio.h>
#include <sys/sysmacros.h>

#include "base/signals.h"
#include "base/span.h"
#include "host/clock.h"
#include "host/proc.h"
#include "symbols/process.h"

/* "55d0c000-55d0e000 r-xp 00002000 fe:00 1234   /usr/bin/cat" */
static bool parse_map(const char *line, struct map_event *event)
{
	struct mapped_file *file = &event->file;
	struct span text = span_of(line), mode;
	u64 major, minor;

	if (!span_eat_hex(&text, &file->start) || !span_eat(&text, "-") ||
	    !span_eat_hex(&text, &file->end))
		return false;
	mode = span_token(&text);
	if (!span_to_hex(span_token(&text), &event->offset) || !span_eat_blanks(&text) ||
	    !span_eat_hex(&text, &major) || !span_eat(&text, ":") ||
	    !span_eat_hex(&text, &minor) || !span_to_dec(span_token(&text), &file->inode))
		return false;
	span_eat_blanks(&text);
	file->device = makedev(major, minor);
	file->name = span_empty(text) ? "//anon" : text.ptr;
	event->executable = span_chr(mode, 'x');
	return true;
}

/* Returns whether the thread has an address space. */
static bool read_maps(struct processes *all, const struct space *space, int tid, bool data)
{
	struct map_event event = { .pid = space->pid, .tid = tid, .time = space->start };
	FILE *file = fopen(proc_path(tid, "maps"), "re");
	bool found = false;
	char *line = NULL;
	size_t size;

	if (!file)
		return false;
	while (getline(&line, &size, file) > 0) {
		found = true;
		*strchrnul(line, '\n') = '\0';
		if (parse_map(line, &event) && (event.executable || data))
			processes_map(all, &event);
	}
	free(line);
	fclose(file);
	return found;
}

static void scan_process(struct processes *all, int pid, bool data)
{
	struct space *space = processes_add(all, pid, clock_ns(CLOCK_MONOTONIC));
	struct proc_stat stat;
	int tid;

	if (proc_stat(pid, &stat)) {
		space->comm = stat.comm;
		space->parent = stat.parent;
		space->birth = clock_to_wall(CLOCK_BOOTTIME, stat.start * tick_ns());
	}
	if (read_maps(all, space, pid, data))
		return;
	/* A kernel thread, or a process that has outlived its first thread. */
	space->leader_exited = true;
	tid = proc_live_thread(pid);
	if (tid != pid)
		read_maps(all, space, tid, data);
}

void processes_scan(struct processes *all, int pid, bool data)
{
	struct int_list pids = {};

	/* @pid may be any thread of the process. */
	if (pid >= 0)
		int_list_append(&pids, max(proc_number(pid, "status", "Tgid:"), 0) ?: pid);
	else
		proc_processes(&pids);
	for (size_t i = 0; i < pids.nr && (!i || !signals_stop_requested()); i++)
		scan_process(all, pids.items[i], data);
	free(pids.items);
}
