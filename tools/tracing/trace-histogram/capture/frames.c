// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "base/diag.h"
#include "capture/callpath.h"
#include "capture/frames.h"
#include "capture/perf.h"
#include "capture/timer.h"
#include "symbols/clock.h"
#include "symbols/process.h"

#define DEFAULT_STACK_SIZE	16384
#define FORGET_NS		1000000000ULL

/*
 * The kernel's counts have no times but those of the drains around them, and an
 * address has no name if it held two libraries in between. So drain often after
 * new code is mapped: a library that is replaced loses its last eighth at most.
 */
#define DRAIN_AGE_SHARE		8
#define DRAIN_MIN_NS		200000000ULL
#define DRAIN_MAX_NS		10000000000ULL
/*
 * But the kernel names each frame anew in each drain, at far more than the cost
 * of a sample. Rest this long for each, so that many kernel paths slow the pace.
 */
#define DRAIN_NS_PER_FRAME	100000ULL

struct frames {
	struct resolver resolver;
	struct session *session;
	struct symbols *symbols;
	struct processes *processes;
	struct model *result;
	u64 mapped_at;		/* when code was last mapped */
	u64 forgot_at;
	u64 nr_drained;		/* frames, since frames_tick() last began a drain */
	bool rescan;
};

static struct frames frames;

struct symbols *session_symbols(const struct session *session)
{
	return frames.symbols;
}

const struct model *session_result(struct session *session)
{
	if (frames.result)
		model_free(frames.result);
	frames.result = frames.symbols ? symbols_complete(frames.symbols, session->model) : NULL;
	return frames.result ?: session->model;
}

static void scan(struct frames *f, int pid)
{
	if (proc_is_ours())
		processes_scan(f->processes, pid, f->session->consumer->data_maps);
}

static void frames_start(struct resolver *resolver)
{
	struct frames *f = container_of(resolver, struct frames, resolver);
	const struct int_list *pids = &f->session->opts->pids;

	f->mapped_at = clock_ns(CLOCK_MONOTONIC);
	for (size_t i = 0; i < pids->nr; i++)
		scan(f, pids->items[i]);
	if (!pids->nr)
		scan(f, session_follows_command(f->session) ? f->session->child.pid : -1);
}

static void add_mapping(struct frames *f, const struct sideband *record)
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
		},
	};

	processes_map(f->processes, &event);
	if (mapping->inode)
		f->mapped_at = record->time;
}

static void frames_sideband(struct resolver *resolver, const struct sideband *record)
{
	struct frames *f = container_of(resolver, struct frames, resolver);

	switch (record->kind) {
	case SIDEBAND_MMAP:
		add_mapping(f, record);
		break;
	case SIDEBAND_EXEC:
		processes_exec(f->processes, record->pid, record->name, record->time);
		break;
	case SIDEBAND_FORK:
		if (record->pid != record->parent_pid)
			processes_fork(f->processes, record->pid, record->parent_pid, record->time);
		break;
	case SIDEBAND_EXIT:
		if (record->pid == record->tid)
			processes_exit(f->processes, record->pid, record->time);
		break;
	case SIDEBAND_LOST:
		processes_distrust(f->processes, record->time);
		f->rescan = true;
		break;
	case SIDEBAND_COMM:
		break;
	}
}

/* Put @list behind the first @depth frames of @hit. */
static void append(struct hit *hit, u32 depth, struct frame_list list)
{
	u32 nr = min(list.nr, SAMPLE_MAX_FRAMES - depth);

	if (nr)
		memcpy(hit->frames + depth, list.frames, nr * sizeof(*list.frames));
	hit->depth = depth + nr;
	hit->cut |= list.cut || nr < list.nr;
}

static void frames_resolve(struct resolver *resolver, const struct sample *sample, struct hit *hit)
{
	struct frames *f = container_of(resolver, struct frames, resolver);
	bool dwarf = sample->source->call_graph == CALL_GRAPH_DWARF;
	struct user_stack stack = {
		.pid		= sample->pid,
		.time		= sample->time,
		.ips		= sample->user_ips,
		.nr_ips		= sample->nr_user,
		.regs		= dwarf ? sample->user_regs : NULL,
		.abi		= sample->user_regs_abi,
		.stack		= sample->user_stack,
		.stack_size	= sample->user_stack_size,
	};

	if (!stack.regs && !stack.nr_ips) {
		if (!sample->user_mode || sample->source->format)
			return;
		stack.ips = &sample->ip;
		stack.nr_ips = 1;
	}
	append(hit, hit->depth, symbols_unwind(f->symbols, &stack));
}

static int source_prepare(const struct session *session, struct event_source *source)
{
	if (source->call_graph != CALL_GRAPH_DWARF)
		return 0;
	source->user_regs = symbols_regs_mask();
	source->user_stack_size = session->opts->stack_size ?: DEFAULT_STACK_SIZE;
	return source->user_regs ? 0 : -EOPNOTSUPP;
}

static bool source_has_user_frames(const struct event_source *source)
{
	return source->call_graph || source->kind == SOURCE_TIMER ||
	       source->kind == SOURCE_MINOR_FAULT || source->kind == SOURCE_MAJOR_FAULT;
}

static int frames_prepare(struct session *session)
{
	const struct capture_opts *opts = session->opts;
	bool user = false;
	int err = 0;

	for (size_t i = 0; i < session->nr_sources && !err; i++) {
		user |= source_has_user_frames(session->sources[i]);
		err = source_prepare(session, session->sources[i]);
	}
	if (!user && opts->lines && !opts->vmlinux)
		diag_warning("--lines adds nothing here: give --vmlinux for kernel frames, or --call-graph for user frames");
	if (err || (!user && !opts->lines))
		return err;

	frames.symbols = symbols_new(&(struct symbols_opts){
		.vmlinux	= opts->vmlinux,
		.debug_dirs	= opts->debug_dirs.items,
		.lines		= opts->lines,
		.addresses	= opts->addresses,
	});
	if (!frames.symbols)
		return -EINVAL;
	frames.session = session;
	frames.processes = symbols_processes(frames.symbols);
	frames.resolver = (struct resolver){
		.start		= frames_start,
		.sideband	= frames_sideband,
		.resolve	= frames_resolve,
	};
	if (user)
		session->resolver = &frames.resolver;
	return 0;
}

/* Before anything fires, or the buffers would fill up meanwhile. */
static int frames_setup(struct session *session)
{
	if (session->resolver && (session_timer(session) || session->opts->call_graph))
		symbols_warm_up(frames.symbols);
	return 0;
}

/* The timer's samples from user mode are one address each. */
static bool frames_drained(struct session *session, struct hit *hit, struct span fields)
{
	static const struct frame *room[SAMPLE_MAX_FRAMES];
	struct user_place place = { hit->task.pid, hit->task.comm, session->drained_ns };
	struct frame_list list;

	frames.nr_drained += hit->depth;
	if (!session->resolver || hit->depth != 1 || !(hit->frames[0]->flags & FRAME_USER))
		return true;
	place.address = hit->frames[0]->address;
	place.last = clock_ns(CLOCK_MONOTONIC);
	/* The kernel counts on while it is drained, in code that may have just been mapped. */
	perf_read(session->perf);
	if (!symbols_locate(frames.symbols, &place, &list))
		model_add_loss(session->model, LOSS_AMBIGUOUS,
			       "samples left unnamed, as their address held two files in turn; --backend perf tells them apart",
			       hit->measures.hits);
	hit->frames = room;
	append(hit, 0, list);
	return true;
}

static int frames_tick(struct session *session)
{
	u64 now = clock_ns(CLOCK_MONOTONIC), horizon, pause;

	if (!session->resolver)
		return 0;
	if (now - frames.forgot_at >= FORGET_NS) {
		/* What was stamped well before the last time has been read since. */
		horizon = frames.forgot_at - min(frames.forgot_at, FORGET_NS);
		processes_forget(frames.processes,
				 session->callpath ? min(horizon, session->drained_ns) : horizon);
		frames.forgot_at = now;
		if (frames.rescan)
			scan(&frames, -1);
		frames.rescan = false;
	}
	pause = max((now - frames.mapped_at) / DRAIN_AGE_SHARE,
		    frames.nr_drained * DRAIN_NS_PER_FRAME);
	pause = min(max(pause, DRAIN_MIN_NS), DRAIN_MAX_NS);
	if (!session->callpath || now - session->drained_ns < pause)
		return 0;
	frames.nr_drained = 0;
	return callpath_drain(session->callpath);
}

static void frames_release(struct session *session)
{
	if (frames.symbols)
		symbols_print_notes(frames.symbols);
	symbols_free(frames.symbols);
	if (frames.result)
		model_free(frames.result);
	frames = (struct frames){};
}

static const struct session_plugin frames_plugin = {
	.prepare	= frames_prepare,
	.setup		= frames_setup,
	.drained	= frames_drained,
	.tick		= frames_tick,
	.release	= frames_release,
};

SESSION_PLUGIN(frames_plugin);
