// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/intern.h"
#include "capture/tasks.h"
#include "capture/tracing.h"
#include "symbols/clock.h"

/* The kernel's PROC_PID_INIT_INO. */
#define INITIAL_PID_NAMESPACE	0xeffffffcU

/* A tid that is used again gets the same entry, so their number is bounded. */
struct thread {
	int tid;
	int pid;
	unsigned int marks;
	const char *comm;
};

static bool has_tid(const void *item, const void *key)
{
	return ((const struct thread *)item)->tid == *(const int *)key;
}

static struct thread *thread_find(const struct tasks *tasks, int tid)
{
	return hash_find(&tasks->threads, hash_mix(tid, 0), has_tid, &tid);
}

static struct thread *thread_get(struct tasks *tasks, int tid)
{
	struct thread *thread = thread_find(tasks, tid);

	if (!thread) {
		thread = arena_alloc(&tasks->arena, sizeof(*thread));
		thread->tid = tid;
		hash_add(&tasks->threads, hash_mix(tid, 0), thread);
	}
	return thread;
}

void tasks_release(struct tasks *tasks)
{
	hash_release(&tasks->threads);
	arena_release(&tasks->arena);
}

static bool numbers_in(const char *path, struct int_list *list)
{
	DIR *dir = opendir(path);
	struct dirent *entry;

	if (!dir)
		return false;
	while ((entry = readdir(dir))) {
		if (is_digit(*entry->d_name))
			int_list_append(list, atoi(entry->d_name));
	}
	closedir(dir);
	return true;
}

static char *read_task_file(int tid, const char *file)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", tid, file);
	return read_text_file(path);
}

bool process_threads(int pid, struct int_list *tids)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return numbers_in(path, tids);
}

struct task_status {
	char state;
	int parent;
	u64 start;
};

/* From "PID (COMM) STATE PPID ...", whose 22nd field is the start. False if the task has gone. */
static bool task_status(int tid, struct task_status *status)
{
	char *text = read_task_file(tid, "stat"), *fields = text ? strrchr(text, ')') : NULL;
	bool found = fields &&
		     sscanf(fields, ") %c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %llu",
			    &status->state, &status->parent, &status->start) == 3;

	free(text);
	return found;
}

/* Fills @pids, and returns the status of each; zeroes for those that have gone. */
static struct task_status *all_processes(struct int_list *pids)
{
	struct task_status *statuses;

	if (proc_is_ours())
		numbers_in("/proc", pids);
	statuses = xcalloc(pids->nr, sizeof(*statuses));
	for (size_t i = 0; i < pids->nr; i++)
		task_status(pids->items[i], &statuses[i]);
	return statuses;
}

bool process_has_ended(int pid)
{
	struct int_list tids = {};
	struct task_status status;
	bool ended;

	if (!task_status(pid, &status))
		return true;
	ended = status.state == 'Z' && (!process_threads(pid, &tids) || tids.nr <= 1);
	free(tids.items);
	return ended;
}

void process_descendants(struct int_list *pids)
{
	struct int_list all = {};
	struct task_status *statuses = all_processes(&all);

	for (size_t next = 0; next < pids->nr; next++) {
		for (size_t i = 0; i < all.nr; i++) {
			if (statuses[i].parent == pids->items[next])
				int_list_add(pids, all.items[i]);
		}
	}
	free(all.items);
	free(statuses);
}

const char *tasks_comm(struct tasks *tasks, int tid)
{
	struct thread *thread = thread_get(tasks, tid);
	struct span name;
	char *text;

	if (thread->comm)
		return thread->comm;
	text = tid > 0 && proc_is_ours() ? read_task_file(tid, "comm") : NULL;
	name = span_of(text ?: !tid && in_initial_pid_namespace() ? "swapper" : "<...>");
	span_chop(&name, "\n");
	thread->comm = intern_span(name);
	free(text);
	return thread->comm;
}

void tasks_scan(struct tasks *tasks, int pid)
{
	struct int_list pids = {}, tids = {};

	if (pid < 0)
		numbers_in("/proc", &pids);
	else
		int_list_append(&pids, pid);
	for (size_t i = 0; i < pids.nr; i++)
		process_threads(pids.items[i], &tids);
	for (size_t i = 0; i < tids.nr; i++)
		tasks_comm(tasks, tids.items[i]);
	free(pids.items);
	free(tids.items);
}

void tasks_update(struct tasks *tasks, const struct sideband *record)
{
	struct thread *thread;

	if (record->tid <= 0)
		return;
	thread = thread_get(tasks, record->tid);
	thread->pid = record->pid;
	if (record->kind == SIDEBAND_COMM || record->kind == SIDEBAND_EXEC) {
		thread->comm = intern(record->name);
	} else if (record->kind == SIDEBAND_FORK) {
		thread->comm = tasks_comm(tasks, record->parent_tid);
		thread->marks = tasks_marks(tasks, record->parent_tid);
	}
}

void tasks_mark(struct tasks *tasks, int tid, unsigned int marks)
{
	thread_get(tasks, tid)->marks |= marks;
}

void tasks_mark_process(struct tasks *tasks, int pid, unsigned int marks)
{
	struct int_list tids = {};

	process_threads(pid, &tids);
	int_list_append(&tids, pid);
	for (size_t i = 0; i < tids.nr; i++)
		tasks_mark(tasks, tids.items[i], marks);
	free(tids.items);
}

unsigned int tasks_marks(const struct tasks *tasks, int tid)
{
	const struct thread *thread = thread_find(tasks, tid);

	return thread ? thread->marks : 0;
}

int tasks_pid(const struct tasks *tasks, int tid)
{
	const struct thread *thread = thread_find(tasks, tid);

	return thread && thread->pid ? thread->pid : tid;
}

u64 tasks_ticks(void)
{
	return clock_ns(CLOCK_BOOTTIME) / (1000000000 / sysconf(_SC_CLK_TCK));
}

void tasks_adopt(struct tasks *tasks, u64 since)
{
	struct int_list all = {};
	struct task_status *statuses = all_processes(&all);

	/* Once pids have wrapped, a child can come before its parent. */
	for (bool changed = true; changed;) {
		changed = false;
		for (size_t i = 0; i < all.nr; i++) {
			unsigned int marks = tasks_marks(tasks, statuses[i].parent) &
					     ~tasks_marks(tasks, all.items[i]);

			if (marks && statuses[i].start >= since) {
				tasks_mark(tasks, all.items[i], marks);
				changed = true;
			}
		}
	}
	for (size_t i = 0; i < all.nr; i++) {
		if (tasks_marks(tasks, all.items[i]))
			tasks_mark_process(tasks, all.items[i], tasks_marks(tasks, all.items[i]));
	}
	free(all.items);
	free(statuses);
}

bool in_initial_pid_namespace(void)
{
	struct stat st;

	/* A kernel without PID namespaces has no such file. */
	return stat("/proc/self/ns/pid", &st) ? proc_is_ours() : st.st_ino == INITIAL_PID_NAMESPACE;
}

bool proc_is_ours(void)
{
	char link[32] = "";

	return readlink("/proc/self", link, sizeof(link) - 1) > 0 && atoi(link) == getpid();
}
