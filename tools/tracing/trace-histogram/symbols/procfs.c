// SPDX-License-Identifier: GPL-2.0
/* The processes that started before us. */
#include <dirent.h>
#include <stdio.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/intern.h"
#include "base/signals.h"
#include "symbols/clock.h"
#include "symbols/file.h"
#include "symbols/process.h"

/* Counted from the field behind the name. */
#define STAT_PARENT	1
#define STAT_START_TIME	19

static FILE *open_proc(int pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return fopen(path, "re");
}

static void read_stat(struct space *space)
{
	FILE *file = open_proc(space->pid, "stat");
	const char *open, *close;
	struct span text;
	char buf[1024];
	u64 value;

	if (!file)
		return;
	text = span_between(buf, buf + fread(buf, 1, sizeof(buf), file));
	fclose(file);
	open = span_chr(text, '(');
	close = span_rchr(text, ')');
	if (!open || !close)
		return;
	space->comm = intern_span(span_between(open + 1, close));
	text.ptr = close + 1;
	for (int i = 0; i <= STAT_START_TIME; i++) {
		if (!span_to_dec(span_token(&text), &value))
			continue;
		if (i == STAT_PARENT)
			space->parent = value;
		else if (i == STAT_START_TIME)
			space->birth = clock_to_wall(CLOCK_BOOTTIME,
						     value * (1000000000 / sysconf(_SC_CLK_TCK)));
	}
}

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
	FILE *file = open_proc(tid, "maps");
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

/* The next name in @dir that is a number, or 0. */
static int next_pid(DIR *dir)
{
	struct dirent *entry;
	u64 pid;

	while ((entry = readdir(dir))) {
		if (span_to_dec(span_of(entry->d_name), &pid))
			return pid;
	}
	return 0;
}

static void scan_process(struct processes *all, int pid, bool data)
{
	struct space *space = processes_add(all, pid, clock_ns(CLOCK_MONOTONIC));
	int tid;

	read_stat(space);
	if (read_maps(all, space, pid, data))
		return;
	/* A kernel thread, or a process that has outlived its first thread. */
	space->leader_exited = true;
	tid = live_thread(pid);
	if (tid != pid)
		read_maps(all, space, tid, data);
}

/* Any thread has a directory in /proc. */
static int process_of(int tid)
{
	FILE *file = open_proc(tid, "status");
	char line[256];
	int pid = tid;

	if (!file)
		return pid;
	while (fgets(line, sizeof(line), file) && sscanf(line, "Tgid: %d", &pid) != 1)
		;
	fclose(file);
	return pid;
}

void processes_scan(struct processes *all, int pid, bool data)
{
	DIR *dir;

	if (pid >= 0) {
		scan_process(all, process_of(pid), data);
		return;
	}
	dir = opendir("/proc");
	if (!dir)
		return;
	while (!signals_stop_requested() && (pid = next_pid(dir)))
		scan_process(all, pid, data);
	closedir(dir);
}
