// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/intern.h"
#include "base/signals.h"
#include "capture/access.h"
#include "capture/callpath.h"
#include "capture/claim.h"
#include "capture/names.h"
#include "capture/timer.h"
#include "capture/tracing.h"
#include "read/load.h"
#include "symbols/clock.h"

/* The ring buffer is not used. */
#define BUFFER_KB	4
/* Drain when the fullest table has reached this part of its size. */
#define DRAIN_SHARE	4
/* A table that needs draining again this soon is too small for the paths in use. */
#define CRAMPED_MS	2000
#define MAX_TABLE_KB	(64ULL << 10)
/* All tables together take no more than this part of the memory. */
#define MEMORY_SHARE	32
/* The table to start with, for each function and event. */
#define KB_PER_SUBJECT	4
#define REMOVE_TRIES	100
#define REMOVE_PAUSE_US	20000

struct callpath {
	struct session *session;
	struct tracefs_instance *instance;
	struct model *parts;	/* paths that wait for the end of a drain */
	int used_fd;
	u64 size_kb;
	u64 filled_ms;
	bool has_functions;
	bool has_events;
};

bool callpath_available(void)
{
	return tracing_available() && !access(tracing_path("callpath/paths_pipe"), F_OK);
}

static const char *source_obstacle(const struct session *session,
				   const struct event_source *source)
{
	const struct capture_opts *opts = session->opts;

	if (source->call_graph)
		return "--call-graph";
	if (opts->by && (source->kind != SOURCE_TIMER || (opts->by & BY_CPU)))
		return "--by";
	switch (source->kind) {
	case SOURCE_MINOR_FAULT:
	case SOURCE_MAJOR_FAULT:
		return "-F";
	case SOURCE_KPROBE:
		return "a kprobe";
	case SOURCE_FUNCTIONS:
		for (size_t i = 0; i < source->nr_probes; i++) {
			if (source->probes[i].args || source->probes[i].address ||
			    !source->probes[i].function->index)
				return "a function's parameters or inlined copies";
		}
		if (source->filter)
			return "--filter on a function";
		return opts->weight ? "--weight on a function" : NULL;
	case SOURCE_TIMER:
		return opts->weight ? "--weight on the timer" : NULL;
	default:
		return NULL;
	}
}

const char *callpath_obstacle(const struct session *session)
{
	const char *obstacle = session->needs_perf;

	if (session->opts->max_events)
		return "--max-events";
	if (session->opts->cgroups.nr)
		return "--cgroup";
	/* ftrace knows tasks only by their pids in the initial one. */
	if (!in_initial_pid_namespace())
		return "a run inside a PID namespace";
	for (size_t i = 0; i < session->nr_sources && !obstacle; i++)
		obstacle = source_obstacle(session, session->sources[i]);
	return obstacle;
}

/* In one write, as the kernel waits for an RCU grace period after each. */
static int write_numbers(struct callpath *cp, const char *file, const struct int_list *numbers)
{
	char *text, *end;
	int err;

	if (!numbers->nr)
		return 0;
	text = xcalloc(numbers->nr, sizeof("2147483647 "));
	end = text;
	for (size_t i = 0; i < numbers->nr; i++)
		end += sprintf(end, "%d%s", numbers->items[i], i + 1 < numbers->nr ? " " : "");
	err = tracing_write(cp->instance, file, "%s\n", text);
	free(text);
	return err;
}

struct pid_files {
	const char *follow;
	const char *only;
	const char *except;
};

static int set_pids(struct callpath *cp, const struct pid_files *files)
{
	const struct int_list *filtered = &cp->session->opts->filter_pids;
	struct int_list only = {}, except = {};
	bool limited = session_target_threads(cp->session, &only);
	int err = 0;

	/* An empty list would mean every task. */
	if (limited && !only.nr) {
		diag_error("--pid: the processes have exited");
		err = -ESRCH;
	}
	for (size_t i = 0; i < filtered->nr; i++)
		process_threads(filtered->items[i], &except);
	/* The command was forked before this, so it does not inherit our place here. */
	if (!limited || int_list_has(&only, getpid()))
		int_list_add(&except, getpid());
	if (!limited && cp->session->deadline.pid)
		int_list_add(&except, cp->session->deadline.pid);
	if (!err && (limited || filtered->nr))
		err = tracing_write(cp->instance, files->follow, "1");
	err = err ?: write_numbers(cp, files->only, &only);
	err = err ?: write_numbers(cp, files->except, &except);
	free(only.items);
	free(except.items);
	return err;
}

static int set_cpus(struct callpath *cp)
{
	const struct int_list *cpus = &cp->session->opts->cpus;
	u32 words[MAX_CPUS / 32] = {};
	const char *mask = "";
	int top = 0;

	if (!cpus->nr)
		return 0;
	for (size_t i = 0; i < cpus->nr; i++) {
		words[cpus->items[i] / 32] |= BIT(cpus->items[i] % 32);
		top = max(top, cpus->items[i] / 32);
	}
	for (int i = top; i >= 0; i--)
		mask = intern_printf("%s%x%s", mask, words[i], i ? "," : "");
	return tracing_write(cp->instance, "tracing_cpumask", "%s", mask);
}

/* An empty filter means every function, and a module that went shifts the numbers. */
static int check_filter(struct callpath *cp, const struct function_list *wanted)
{
	char *text = tracing_read(cp->instance, "set_ftrace_filter"), *rest = text;
	size_t matched = 0;

	while (rest && matched < wanted->nr) {
		struct span line = span_of(strsep(&rest, "\n"));

		if (!span_is(span_token(&line), wanted->items[matched]->symbol))
			break;
		matched++;
	}
	free(text);
	if (matched == wanted->nr)
		return 0;
	diag_error("the kernel's list of functions changed during set-up, at %s; try again",
		   wanted->items[matched]->symbol);
	return -EAGAIN;
}

static int compare_indexes(const void *left, const void *right)
{
	const struct function *const *a = left, *const *b = right;

	return (int)(*a)->index - (int)(*b)->index;
}

/* By line number: for each name, the kernel would look up the name of every function. */
static int set_functions(struct callpath *cp)
{
	const struct session *session = cp->session;
	struct function_list wanted = {};
	struct int_list indexes = {};
	int err;

	for (size_t i = 0; i < session->nr_sources; i++) {
		const struct event_source *source = session->sources[i];

		array_reserve(wanted.items, wanted.max, wanted.nr + source->nr_probes + 1);
		for (size_t j = 0; j < source->nr_probes; j++)
			wanted.items[wanted.nr++] = (struct function *)source->probes[j].function;
	}
	qsort(wanted.items, wanted.nr, sizeof(*wanted.items), compare_indexes);
	for (size_t i = 0; i < wanted.nr; i++)
		int_list_append(&indexes, wanted.items[i]->index);
	err = write_numbers(cp, "set_ftrace_filter", &indexes) ?: check_filter(cp, &wanted);
	free(indexes.items);
	free(wanted.items);
	return err ?: tracing_write(cp->instance, "current_tracer", "callpath");
}

static int set_trigger(struct callpath *cp, struct event_source *source)
{
	const char *file = intern_printf("events/%s/%s/trigger", source->system, source->event);
	const char *weight = cp->session->opts->weight, *filter = source->filter;
	int err = source_find_weight(cp->session, source);

	if (err)
		return err;
	err = tracing_try_write(cp->instance, file, "callpath%s%s%s%s\n", weight ? ":weight=" : "",
				weight ?: "", filter ? " if " : "", filter ?: "");
	/* A bad filter earns any of several errnos, EPERM among them. So try without it. */
	if (err && filter && !tracing_try_write(cp->instance, file, "callpath\n"))
		return source_explain_filter(source);
	return err ? access_explain_tracefs(intern_printf("count %s", source->name), err) : 0;
}

static int set_sources(struct callpath *cp)
{
	static const struct pid_files function_pids = {
		"options/function-fork", "set_ftrace_pid", "set_ftrace_notrace_pid"
	};
	static const struct pid_files event_pids = {
		"options/event-fork", "set_event_pid", "set_event_notrace_pid"
	};
	const struct session *session = cp->session;
	int err = 0;

	if (cp->has_functions)
		err = set_functions(cp);
	for (size_t i = 0; i < session->nr_sources && !err; i++) {
		if (signals_stop_requested())
			err = -EINTR;
		else if (session->sources[i]->kind == SOURCE_TRACEPOINT)
			err = set_trigger(cp, session->sources[i]);
	}
	if (!err && cp->has_functions)
		err = set_pids(cp, &function_pids);
	if (!err && (cp->has_events || !cp->has_functions))
		err = set_pids(cp, &event_pids);
	return err;
}

static int read_number(int fd, u64 *value)
{
	char text[32];
	ssize_t got = pread(fd, text, sizeof(text), 0);
	struct span digits = span_between(text, text + max(got, 0));

	return got < 0 ? -errno : span_eat_dec(&digits, value) ? 0 : -EINVAL;
}

/* The counts survive this, and if it fails the old size will do. */
static void grow_table(struct callpath *cp, u64 size_kb)
{
	u64 memory_kb = (u64)sysconf(_SC_PHYS_PAGES) * getpagesize() / 1024;

	size_kb = min(size_kb, memory_kb / MEMORY_SHARE / cp->session->online.nr);
	size_kb = min(size_kb, MAX_TABLE_KB);
	if (size_kb > cp->size_kb &&
	    !tracing_try_write(cp->instance, "callpath/size_kb", "%llu", size_kb))
		cp->size_kb = size_kb;
}

static int size_table(struct callpath *cp)
{
	u64 asked = cp->session->opts->table_kb;
	int err;

	if (!asked)
		return session_timer(cp->session) ? timer_size_table(cp->session) : 0;
	err = tracing_try_write(cp->instance, "callpath/size_kb", "%llu", asked);
	if (err)
		diag_error("--table-kb: cannot give each CPU %llu KiB: %s", asked, strerror(-err));
	return err;
}

static int table_prepare(struct session *session)
{
	if (session->opts->table_kb)
		session->needs_callpath = "--table-kb";
	return 0;
}

static const struct session_plugin table_plugin = {
	.prepare	= table_prepare,
};

SESSION_PLUGIN(table_plugin);

static int watch_table(struct callpath *cp)
{
	const struct session *session = cp->session;
	size_t subjects = 0;
	long long size;

	cp->used_fd = tracing_open_file(cp->instance, "callpath/used_kb", O_RDONLY);
	if (cp->used_fd < 0)
		return access_explain_tracefs("open callpath/used_kb", cp->used_fd);
	if (tracefs_instance_file_read_number(cp->instance, "callpath/size_kb", &size))
		return access_explain_tracefs("read callpath/size_kb", -EIO);
	cp->size_kb = size;
	for (size_t i = 0; i < session->nr_sources; i++)
		subjects += session->sources[i]->nr_probes ?: 1;
	grow_table(cp, subjects * KB_PER_SUBJECT);
	return 0;
}

int callpath_open(struct session *session)
{
	struct callpath *cp = xcalloc(1, sizeof(*cp));
	const char *name;
	int err;

	session->callpath = cp;
	cp->session = session;
	cp->parts = model_new(0);
	cp->used_fd = -1;
	for (size_t i = 0; i < session->nr_sources; i++) {
		cp->has_functions |= session->sources[i]->kind == SOURCE_FUNCTIONS;
		cp->has_events |= session->sources[i]->kind == SOURCE_TRACEPOINT;
	}
	err = claim_name(&name);
	if (err)
		return err;
	cp->instance = tracefs_instance_create(name);
	if (!cp->instance)
		return access_explain_tracefs("create a tracing instance", -errno ?: -EIO);
	session->instance = cp->instance;

	err = tracing_write(cp->instance, "tracing_on", "0");
	if (!err && session->opts->duration_ms)
		err = deadline_open(&session->deadline, cp->instance);
	err = err ?: tracing_write(cp->instance, "callpath/record", "none");
	err = err ?: tracing_write(cp->instance, "buffer_size_kb", "%d", BUFFER_KB);
	/* As deep as on the perf backend. */
	err = err ?: tracing_write(cp->instance, "callpath/max_depth", "%d", PERF_MAX_STACK_DEPTH);
	return err ?: size_table(cp) ?: set_cpus(cp) ?: watch_table(cp) ?: set_sources(cp);
}

/*
 * A command is counted from the point in exec() where perf would start, which
 * is just before the task gets its new name.
 */
int callpath_start(struct callpath *cp)
{
	const struct session *session = cp->session;

	if (session_follows_command(session) &&
	    !tracing_try_write(cp->instance, "events/task/task_rename/trigger",
			       "traceon:1 if common_pid == %d\n", session->child.pid))
		return 0;
	return tracing_write(cp->instance, "tracing_on", "1");
}

/* The paths come in no order of time, so those of foo.part.0 wait for all of foo's. */
static bool is_new_call(struct callpath *cp, const struct hit *hit)
{
	const struct function *function = function_called(hit->frames[0]->name);

	if (!function)
		return true;
	if (!symbol_is_part(span_of(function->symbol)))
		return !repeats_check(&cp->session->repeats, function, hit->frames[1]);
	model_add(cp->parts, hit);
	return false;
}

static void add_parts(struct callpath *cp)
{
	for (size_t i = 0; i < cp->parts->nr_paths; i++) {
		struct path *path = cp->parts->paths[i];

		if (!repeats_check(&cp->session->repeats, function_called(path->frames[0]->name),
				   path->frames[1]))
			model_add_path(cp->session->model, path, path->event);
	}
	model_clear(cp->parts);
}

static bool on_path(struct hit *hit, struct span fields, void *data)
{
	struct session *session = data;

	if (!hit->event && hit->depth > 1 && !is_new_call(session->callpath, hit))
		return false;
	for_each_plugin(row) {
		if ((*row)->drained && !(*row)->drained(session, hit, fields))
			return false;
	}
	return true;
}

int callpath_drain(struct callpath *cp)
{
	struct session *session = cp->session;
	struct load load = {
		.model	= session->model,
		.format	= "paths",
		.filter	= on_path,
		.data	= session,
	};
	u64 began = clock_ns(CLOCK_MONOTONIC);
	int fd = tracing_open_file(cp->instance, "callpath/paths_pipe", O_RDONLY);
	int err;

	if (fd < 0)
		return access_explain_tracefs("open callpath/paths_pipe", fd);
	signals_hold();
	err = load_fd(&load, fd, "paths_pipe");
	signals_resume();
	close(fd);
	add_parts(cp);
	if (!err)
		session->drained_ns = began;
	return err;
}

int callpath_tend(struct callpath *cp)
{
	u64 used = 0;
	int err;

	if (!read_number(cp->used_fd, &used) && used < cp->size_kb / DRAIN_SHARE)
		return 0;
	if (now_ms() - cp->filled_ms < CRAMPED_MS)
		grow_table(cp, 2 * cp->size_kb);
	err = callpath_drain(cp);
	cp->filled_ms = now_ms();
	return err;
}

int callpath_stop(struct callpath *cp)
{
	return tracing_write(cp->instance, "tracing_on", "0");
}

void callpath_close(struct callpath *cp)
{
	int tries = REMOVE_TRIES;

	if (!cp)
		return;
	if (cp->used_fd >= 0)
		close(cp->used_fd);
	/* Removing the instance ends the tracer, the triggers and the timer. */
	while (cp->instance && tracefs_instance_destroy(cp->instance)) {
		if (errno != EBUSY || !tries--) {
			diag_warning("cannot remove the instance %s: %s; run 'trace-histogram reset' later",
				     tracefs_instance_get_name(cp->instance), strerror(errno));
			break;
		}
		usleep(REMOVE_PAUSE_US);
	}
	tracefs_instance_free(cp->instance);
	model_free(cp->parts);
	free(cp);
}
