// SPDX-License-Identifier: GPL-2.0
#include "capture/bpf/paths.h"
#include "capture/bpf/words.h"
#include "capture/stack.h"
#include "host/kernel.h"

#define LOSS_CALLERLESS	"callerless"

/* Might it have frames in a module that came and went since the symbols were read? */
static bool is_ambiguous(const struct paths *paths, const struct raw_path *raw)
{
	const struct range *text = &paths->hooks->settings.text;
	const struct sample *sample = &raw->sample;

	if ((raw->root & CONTROL_EPOCH) <= paths->named_epoch)
		return false;
	for (u32 i = sample->source->kind != SOURCE_TIMER; i < sample->nr_kernel; i++) {
		if (sample->kernel_ips[i] - text->start >= text->end - text->start)
			return true;
	}
	return false;
}

static void add_path(struct paths *paths, const struct raw_path *raw, int cpu,
		     struct measures measures)
{
	const struct frame *frames[SAMPLE_MAX_FRAMES];
	struct hit hit = { .frames = frames, .task = raw->task, .measures = measures };
	struct model *model = paths->session->model;

	hit.task.cpu = cpu;
	if (raw->sample.source->kind == SOURCE_TIMER && paths->session->opts->weight)
		hit.measures.sum = measures.hits * paths->loader->state->tick_ns;
	stack_name(paths->session, &raw->sample, &hit);
	paths->hits += measures.hits;
	if (is_ambiguous(paths, raw))
		model_add_loss(model, LOSS_AMBIGUOUS,
			       "hits that were counted while modules came and went, whose names in those may be missing or wrong",
			       measures.hits);
	if (raw->lacks_caller)
		model_add_loss(model, LOSS_CALLERLESS,
			       "hits that were counted without their direct caller, as under a return probe",
			       measures.hits);
	if (hit.cut)
		model_add_loss(model, LOSS_TRUNCATED, NULL, measures.hits);
	if (!repeats_take(&paths->repeats, &hit))
		model_add(model, &hit);
}

/* With --by cpu each CPU's counts are a group of their own; else all are one. */
static int nr_groups(const struct paths *paths)
{
	return paths->session->model->by & BY_CPU ? paths->loader->nr_cpus : 1;
}

static struct measures count_group(const struct paths *paths, u32 half, u32 path, int group)
{
	const struct loader *loader = paths->loader;
	struct measures total = {};

	for (int cpu = group; cpu < loader->nr_cpus; cpu += nr_groups(paths)) {
		total.hits += __atomic_load_n(&loader->hits[COUNTS_INDEX(cpu, half)].of[path],
					      __ATOMIC_ACQUIRE);
		if (loader->sums)
			total.sum += loader->sums[COUNTS_INDEX(cpu, half)].of[path];
	}
	return total;
}

static u32 last_path(const struct table *table)
{
	return min(table->nr_paths, NR_PATHS - 1U);
}

/* Take the paths of the epochs up to @last. */
static void take_paths(struct paths *paths, u32 half, u32 last, bool only_user)
{
	const struct table *table = &paths->loader->tables[half];
	int groups = nr_groups(paths);

	for (u32 path = last_path(table); path; path--) {
		if (only_user && !words_have_user_frames(table, path))
			continue;
		for (int group = 0; group < groups; group++) {
			struct measures *taken = &paths->taken[(size_t)path * groups + group];
			struct measures now = count_group(paths, half, path, group);
			struct raw_path raw;

			if (now.hits == taken->hits && now.sum == taken->sum)
				continue;
			words_read(&raw, table, path);
			if ((raw.root & CONTROL_EPOCH) > last)
				continue;
			if (words_parse(&raw, paths->hooks, paths->session)) {
				if (raw.sample.time > paths->mapped_ns)
					continue;
				add_path(paths, &raw, paths->session->model->by & BY_CPU ? group : -1,
					 (struct measures){ now.hits - taken->hits,
							    now.sum - taken->sum });
			}
			*taken = now;
		}
	}
}

static u32 current_epoch(const struct paths *paths)
{
	return __atomic_load_n(&paths->loader->state->control, __ATOMIC_RELAXED) & CONTROL_EPOCH;
}

bool paths_modules_changed(const struct paths *paths)
{
	return current_epoch(paths) != paths->named_epoch;
}

void paths_init(struct paths *paths, struct session *session, const struct hooks *hooks,
		const struct loader *loader)
{
	*paths = (struct paths){ session, hooks, loader };
	paths->taken = xcalloc((size_t)NR_PATHS * nr_groups(paths), sizeof(*paths->taken));
	paths->named_epoch = current_epoch(paths);
	kernel_refresh_symbols();
	kernel_hold_symbols();
	repeats_prepare(session);
}

/* The symbols that are read next lack the modules that have gone, so name their hits first. */
static void renew_symbols(struct paths *paths, u32 half)
{
	u32 epoch = current_epoch(paths), freed = paths->loader->state->freed_epoch;

	take_paths(paths, half, freed > paths->named_epoch ? freed - 1 : paths->named_epoch, false);
	paths->named_epoch = epoch;
	kernel_refresh_symbols();
}

void paths_take(struct paths *paths, u32 half, enum take which)
{
	if (paths_modules_changed(paths))
		renew_symbols(paths, half);
	take_paths(paths, half, which == TAKE_ALL ? CONTROL_EPOCH : paths->named_epoch,
		   which == TAKE_USER);
	repeats_flush(&paths->repeats, paths->session->model);
}

void paths_clear(struct paths *paths, u32 half)
{
	const struct loader *loader = paths->loader;
	size_t nr = last_path(&loader->tables[half]) + 1;

	for (int cpu = 0; cpu < loader->nr_cpus; cpu++) {
		memset(&loader->hits[COUNTS_INDEX(cpu, half)], 0, nr * sizeof(u64));
		if (loader->sums)
			memset(&loader->sums[COUNTS_INDEX(cpu, half)], 0, nr * sizeof(u64));
	}
	memset(paths->taken, 0, nr * nr_groups(paths) * sizeof(*paths->taken));
	memset(&loader->tables[half], 0, sizeof(*loader->tables));
}

void paths_release(struct paths *paths)
{
	repeats_release(&paths->repeats);
	free(paths->taken);
}
