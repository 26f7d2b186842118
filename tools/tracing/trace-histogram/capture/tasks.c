// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/intern.h"
#include "capture/tasks.h"
#include "capture/tracing.h"

/* The kernel's PROC_PID_INIT_INO. */
#define INITIAL_PID_NAMESPACE	0xeffffffcU

/* A tid that is used again gets the same entry, so their number is bounded. */
struct thread {
	int tid;
	bool excluded;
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

/* From "PID (COMM) STATE PPID ...". Returns false if the task has gone. */
static bool task_status(int tid, char *state, int *parent)
{
	char *text = read_task_file(tid, "stat"), *fields = text ? strrchr(text, ')') : NULL;
	bool found = fields && sscanf(fields, ") %c %d", state, parent) == 2;

	free(text);
	return found;
}

bool process_has_ended(int pid)
{
	struct int_list tids = {};
	bool ended;
	char state;
	int parent;

	if (!task_status(pid, &state, &parent))
		return true;
	ended = state == 'Z' && (!process_threads(pid, &tids) || tids.nr <= 1);
	free(tids.items);
	return ended;
}

void process_descendants(struct int_list *pids)
{
	struct int_list all = {}, parents = {};

	if (proc_is_ours())
		numbers_in("/proc", &all);
	for (size_t i = 0; i < all.nr; i++) {
		int parent = 0;
		char state;

		task_status(all.items[i], &state, &parent);
		int_list_append(&parents, parent);
	}
	for (size_t next = 0; next < pids->nr; next++) {
		for (size_t i = 0; i < all.nr; i++) {
			if (parents.items[i] == pids->items[next])
				int_list_add(pids, all.items[i]);
		}
	}
	free(all.items);
	free(parents.items);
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
	if (record->kind == SIDEBAND_COMM || record->kind == SIDEBAND_EXEC) {
		thread_get(tasks, record->tid)->comm = intern(record->name);
	} else if (record->kind == SIDEBAND_FORK) {
		thread = thread_get(tasks, record->tid);
		thread->comm = tasks_comm(tasks, record->parent_tid);
		thread->excluded = tasks_excluded(tasks, record->parent_tid);
	}
}

void tasks_exclude(struct tasks *tasks, int pid)
{
	struct int_list tids = {};

	process_threads(pid, &tids);
	int_list_add(&tids, pid);
	for (size_t i = 0; i < tids.nr; i++)
		thread_get(tasks, tids.items[i])->excluded = true;
	free(tids.items);
}

bool tasks_excluded(const struct tasks *tasks, int tid)
{
	const struct thread *thread = thread_find(tasks, tid);

	return thread && thread->excluded;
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
