// SPDX-License-Identifier: GPL-2.0
/* The BPF backend: a program counts the paths in a trie, on a kernel without the tracer. */
#include <stdio.h>
#include <unistd.h>

#include "base/intern.h"
#include "base/signals.h"
#include "capture/backend.h"
#include "capture/bpf/paths.h"
#include "capture/deadline.h"
#include "host/cgroups.h"
#include "host/proc.h"
#include "perf/stream.h"

#define LOSS_REENTERED	"reentered"
/* Change tables when one has reached this part of its nodes or its paths. */
#define SWAP_SHARE	4

struct bpf {
	struct session *session;
	struct hooks hooks;
	struct loader loader;
	struct paths paths;
	struct deadline deadline;
	struct int_list cgroups;	/* descriptors */
	struct consumer listener;	/* hears of BPF programs, ours too, so that they get names */
	struct stream *stream;
	u64 nr_swaps;
	int error;			/* found by bpf_obstacle(), and printed */

	/* What has been added to the model. */
	struct statistics told;
	u64 missed_hits;
	u64 missed_forks;
};

static u32 current_half(const struct bpf *bpf)
{
	return bpf->loader.state->control >> CONTROL_HALF_SHIFT & 1;
}

static void on_code_going(struct consumer *listener)
{
	struct bpf *bpf = container_of(listener, struct bpf, listener);

	if (bpf->session->enabled_ns)
		paths_take(&bpf->paths, current_half(bpf), false);
}

static void on_loss(struct consumer *listener, const char *name, const char *what, int cpu,
		    u64 count)
{
	/* The programs count on a new CPU at once, so its coming is no loss. */
	if (!strcmp(name, LOSS_SIDEBAND))
		session_tell_loss(container_of(listener, struct bpf, listener)->session, name, what,
				  cpu, count);
}

static int listen_for_code(struct bpf *bpf)
{
	static const struct targets all;

	bpf->listener = (struct consumer){ .code_going = on_code_going, .loss = on_loss };
	bpf->stream = stream_new(&(struct stream_opts){ &all, &bpf->session->end, &bpf->listener });
	return stream_listen(bpf->stream);
}

/* Only loading and attaching the program shows whether the kernel takes it. */
static const char *bpf_obstacle(void *state, struct session *session)
{
	struct bpf *bpf = state;
	const char *obstacle = hooks_plan(&bpf->hooks, session);

	bpf->session = session;
	if (session->model && sources_need_samples(session))
		return intern_printf("bpf cannot serve %s", sources_need_samples(session));
	if (obstacle)
		return obstacle;
	bpf->error = cgroups_open(&session->targets.cgroups, &bpf->cgroups) ?: listen_for_code(bpf);
	if (bpf->error)
		return NULL;
	if (bpf->cgroups.nr > MAX_CGROUPS)
		return intern_printf("bpf cannot serve more than %d cgroups", MAX_CGROUPS);
	bpf->hooks.settings.nr_cgroups = bpf->cgroups.nr;
	/* Only now read kallsyms, so that each BPF program is either in it or told of. */
	obstacle = hooks_find_addresses(&bpf->hooks) ?:
		   loader_open(&bpf->loader, &bpf->hooks, session, &bpf->cgroups);
	/* After a signal the run goes no further, so it needs no other backend. */
	bpf->error = signals_stop_requested() ? -EINTR : 0;
	return bpf->error ? NULL : obstacle;
}

static int switch_off(void *state)
{
	__atomic_and_fetch(&((struct state *)state)->control, ~CONTROL_ON, __ATOMIC_SEQ_CST);
	return 0;
}

static int bpf_open(void *state)
{
	struct bpf *bpf = state;
	struct session *session = bpf->session;

	if (bpf->error)
		return bpf->error;
	session_refuse_cost(session, "bpf");
	paths_init(&bpf->paths, session, &bpf->hooks, &bpf->loader);
	return deadline_open(&bpf->deadline, session, switch_off, bpf->loader.state);
}

static void set_counted(struct bpf *bpf, u32 tid, bool counted)
{
	u64 *word = &bpf->loader.state->marks[tid / 64 % PID_WORDS], bit = 1ULL << tid % 64;

	if (counted == bpf->hooks.settings.marked_count)
		__atomic_or_fetch(word, bit, __ATOMIC_SEQ_CST);
	else
		__atomic_and_fetch(word, ~bit, __ATOMIC_SEQ_CST);
}

static int mark_tasks(struct bpf *bpf)
{
	const struct targets *targets = &bpf->session->targets;
	struct int_list only = {}, except = {};
	int err = targets->command ? 0 : targets_threads(targets, &only);

	for (size_t i = 0; i < targets->filter_pids.nr; i++)
		proc_threads(targets->filter_pids.items[i], &except);
	int_list_append(&except, getpid());
	if (bpf->deadline.pid)
		int_list_append(&except, bpf->deadline.pid);
	for (size_t i = 0; i < only.nr; i++)
		set_counted(bpf, only.items[i], true);
	for (size_t i = 0; i < except.nr; i++)
		set_counted(bpf, except.items[i], false);
	free(only.items);
	free(except.items);
	return err;
}

static int bpf_start(void *state)
{
	struct bpf *bpf = state;
	/* Twice, for a thread that was started by one that had no mark yet. */
	int err = mark_tasks(bpf) ?: mark_tasks(bpf) ?: stream_start(bpf->stream);

	if (err)
		return err;
	bpf->loader.state->waiting_pid = bpf->session->targets.command;
	bpf->missed_hits = loader_missed_hits(&bpf->loader);
	__atomic_or_fetch(&bpf->loader.state->control, CONTROL_ON, __ATOMIC_SEQ_CST);
	deadline_start(&bpf->deadline, bpf->session);
	return 0;
}

/* How much @total has grown since it was last @told. */
static u64 growth(u64 *told, u64 total)
{
	u64 more = total - *told;

	*told = total;
	return more;
}

static void tell_losses(struct bpf *bpf)
{
	const struct statistics *now = &bpf->loader.state->statistics;
	struct model *model = bpf->session->model;

	model_add_loss(model, LOSS_DROPPED, NULL, growth(&bpf->told.dropped, now->dropped));
	model_add_loss(model, LOSS_REENTERED,
		       "hits, by any task, that came while a BPF program was running on that CPU",
		       growth(&bpf->missed_hits, loader_missed_hits(&bpf->loader)));
	model_add_loss(model, LOSS_UNFOLLOWED, "new tasks that may not have been followed",
		       growth(&bpf->missed_forks, loader_missed_forks(&bpf->loader)));
	if (bpf->session->opts->verify)
		model_add_verified(model, growth(&bpf->told.verified, now->verified),
				   growth(&bpf->told.mismatches, now->mismatches));
}

static int bpf_drain(void *state, bool forget)
{
	struct bpf *bpf = state;

	stream_read(bpf->stream);
	paths_take(&bpf->paths, current_half(bpf), !(bpf->loader.state->control & CONTROL_ON));
	tell_losses(bpf);
	return 0;
}

static int swap_tables(struct bpf *bpf)
{
	u32 half = current_half(bpf);
	int err;

	__atomic_xor_fetch(&bpf->loader.state->control, 1U << CONTROL_HALF_SHIFT, __ATOMIC_SEQ_CST);
	err = loader_wait_for_programs(&bpf->loader);
	paths_take(&bpf->paths, half, true);
	paths_clear(&bpf->paths, half);
	bpf->nr_swaps++;
	return err;
}

static int bpf_poll(void *state, bool thorough)
{
	struct bpf *bpf = state;
	const struct table *table = &bpf->loader.tables[current_half(bpf)];
	int err = stream_poll(bpf->stream, thorough);

	if (table->nr_nodes >= NR_NODES / SWAP_SHARE || table->nr_paths >= NR_PATHS / SWAP_SHARE)
		return swap_tables(bpf) ?: err;
	if (paths_modules_changed(&bpf->paths))
		paths_take(&bpf->paths, current_half(bpf), false);
	return err;
}

static int bpf_stop(void *state)
{
	struct bpf *bpf = state;
	int err = switch_off(bpf->loader.state) ?: loader_wait_for_programs(&bpf->loader);

	stream_stop(bpf->stream);
	return bpf_drain(bpf, false) ?: err;
}

static void print_statistics(const struct bpf *bpf)
{
	const struct statistics *now = &bpf->loader.state->statistics;
	const struct table *table = &bpf->loader.tables[current_half(bpf)];

	fprintf(stderr, "hits: %llu\nfallback: %llu\ndropped: %llu\n", bpf->paths.hits,
		now->fallback, now->dropped);
	fprintf(stderr, "verified: %llu\nmismatches: %llu\nnodes: %u\npaths: %u\nswaps: %llu\n",
		now->verified, now->mismatches, table->nr_nodes, table->nr_paths, bpf->nr_swaps);
}

static void bpf_close(void *state)
{
	struct bpf *bpf = state;

	if (bpf->session->enabled_ns && bpf->session->opts->stats)
		print_statistics(bpf);
	deadline_close(&bpf->deadline);
	stream_free(bpf->stream);
	loader_close(&bpf->loader);
	paths_release(&bpf->paths);
	hooks_release(&bpf->hooks);
	for (size_t i = 0; i < bpf->cgroups.nr; i++)
		close(bpf->cgroups.items[i]);
	free(bpf->cgroups.items);
}

const struct backend bpf_backend = {
	.name		= "bpf",
	.state_size	= sizeof(struct bpf),
	.obstacle	= bpf_obstacle,
	.open		= bpf_open,
	.start		= bpf_start,
	.poll		= bpf_poll,
	.drain		= bpf_drain,
	.stop		= bpf_stop,
	.close		= bpf_close,
};
