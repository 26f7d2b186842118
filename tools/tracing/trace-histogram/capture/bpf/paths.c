// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "capture/bpf/paths.h"
#include "capture/stack.h"
#include "host/kernel.h"
#include "model/noise.h"

/* The header, the frames and the marks around them. */
#define MAX_WORDS	(MAX_FRAMES + 16)
#define COMM_WORDS	4

/* A path as the trie has it: see shared.h. */
struct raw_path {
	u32 root;
	u32 words[MAX_WORDS];
	const u32 *next;		/* the first that has not been parsed */
	const u32 *end;
};

static void read_path(struct raw_path *raw, const struct table *table, u32 path)
{
	u32 *word = raw->words + MAX_WORDS;

	raw->end = word;
	for (raw->root = table->leaf_of[path]; !NODE_IS_ROOT(raw->root) && word > raw->words;) {
		u64 key = table->nodes[raw->root / sizeof(struct node)].key;

		*--word = key;
		raw->root = NODE_PARENT(key);
	}
	raw->next = word;
}

static bool eat_word(struct raw_path *raw, u32 word)
{
	return raw->next < raw->end && *raw->next == word && raw->next++;
}

static struct hook parse_hook(const struct paths *paths, struct raw_path *raw)
{
	const struct session *session = paths->session;
	struct hook hook = {};
	u64 ip;

	if ((raw->root & ROOT_SLOT) != SLOT_MULTI)
		return paths->hooks->of_slot[raw->root & ROOT_SLOT];
	ip = KERNEL_TEXT | *raw->next++;
	for (size_t i = 0; i < session->nr_sources && !hook.probe; i++)
		hook = (struct hook){ session->sources[i], source_probe_at(session->sources[i], ip) };
	return hook;
}

static struct task parse_task(const struct settings *settings, struct raw_path *raw)
{
	struct task task = TASK_UNKNOWN;
	u32 comm[COMM_WORDS + 1] = {};

	if (settings->by_pid)
		task.pid = *raw->next++;
	for (int i = 0; settings->by_comm && i < COMM_WORDS && (!i || comm[i - 1] >> 24); i++)
		comm[i] = *raw->next++;
	/* As on the perf backend, the idle tasks are one. */
	if (settings->by_comm)
		task.comm = intern(strncmp((char *)comm, "swapper/", 8) ? (char *)comm : "swapper");
	return task;
}

/* "bpf_prog_TAG_th_walk", in this run or another. */
static bool is_ours(const struct frame *frame)
{
	struct span name = span_of(frame->name ?: "");
	u64 tag;

	return span_eat(&name, "bpf_prog_") && span_eat_hex(&name, &tag) && span_starts(name, "_th_");
}

static const struct frame *frame_of(u32 word)
{
	return kernel_frame(KERNEL_TEXT | word, true);
}

/* The stock unwinder begins in our program. Skip to the caller of what was hooked. */
static void skip_plumbing(struct raw_path *raw, const struct probe *probe)
{
	for (; raw->next < raw->end && *raw->next != WORD_CUT; raw->next++) {
		const struct frame *frame = frame_of(*raw->next);

		if (probe && frame->address - probe->at <= HOOK_REACH) {
			raw->next++;
			return;
		}
		if (frame->name && !is_ours(frame) && !frame_is_noise(frame))
			return;
	}
}

/*
 * Our program may be further up the stack too. If it was interrupted, leave it out.
 * If not, it made this call itself, and that is no hit: return false.
 */
static bool parse_frames(struct raw_path *raw, struct sample *sample, u64 *ips)
{
	u32 interrupted = 0;

	for (; raw->next < raw->end && *raw->next != WORD_CUT; raw->next++) {
		const struct frame *frame = frame_of(*raw->next);

		if (is_ours(frame) && !interrupted)
			return false;
		if (is_ours(frame))
			sample->nr_kernel = interrupted;
		else
			ips[sample->nr_kernel++] = frame->address;
		if (frame->name && span_starts(span_of(frame->name), "asm_"))
			interrupted = sample->nr_kernel;
	}
	sample->cut = eat_word(raw, WORD_CUT);
	return true;
}

/* Might it have frames in a module that came and went since the symbols were read? */
static bool is_ambiguous(const struct paths *paths, const struct raw_path *raw,
			 const struct sample *sample)
{
	const struct range *text = &paths->hooks->settings.text;

	if ((raw->root & CONTROL_EPOCH) <= paths->named_epoch)
		return false;
	for (u32 i = 1; i < sample->nr_kernel; i++) {
		if (sample->kernel_ips[i] - text->start >= text->end - text->start)
			return true;
	}
	return false;
}

static void add_path(struct paths *paths, struct raw_path *raw, int cpu, struct measures measures)
{
	const struct frame *frames[SAMPLE_MAX_FRAMES];
	struct hit hit = { .frames = frames, .measures = measures };
	struct hook hook = parse_hook(paths, raw);
	/* A sample begins with the hooked address, which an event has no use for. */
	u64 ips[MAX_WORDS + 1] = { hook.probe ? hook.probe->at : 0 };
	struct sample sample = { hook.source, .ip = ips[0], .kernel_ips = ips, .nr_kernel = 1 };

	hit.task = parse_task(&paths->hooks->settings, raw);
	hit.task.cpu = cpu;
	if (eat_word(raw, WORD_STOCK))
		skip_plumbing(raw, hook.probe);
	if (!parse_frames(raw, &sample, ips))
		return;
	stack_name(paths->session, &sample, &hit);
	paths->hits += measures.hits;
	if (is_ambiguous(paths, raw, &sample))
		model_add_loss(paths->session->model, LOSS_AMBIGUOUS,
			       "hits that were counted while modules came and went, whose names in those may be missing or wrong",
			       measures.hits);
	if (hit.cut)
		model_add_loss(paths->session->model, LOSS_TRUNCATED, NULL, measures.hits);
	if (!repeats_take(&paths->repeats, &hit))
		model_add(paths->session->model, &hit);
}

/* With --by cpu each CPU's counts are a group of their own; else all are one. */
static int nr_groups(const struct paths *paths)
{
	return paths->session->opts->by & BY_CPU ? paths->loader->nr_cpus : 1;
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
static void take_paths(struct paths *paths, u32 half, u32 last)
{
	const struct table *table = &paths->loader->tables[half];
	int groups = nr_groups(paths);

	for (u32 path = last_path(table); path; path--) {
		for (int group = 0; group < groups; group++) {
			struct measures *taken = &paths->taken[(size_t)path * groups + group];
			struct measures now = count_group(paths, half, path, group);
			struct raw_path raw;

			if (now.hits == taken->hits && now.sum == taken->sum)
				continue;
			read_path(&raw, table, path);
			if ((raw.root & CONTROL_EPOCH) > last)
				continue;
			add_path(paths, &raw, paths->session->opts->by & BY_CPU ? group : -1,
				 (struct measures){ now.hits - taken->hits, now.sum - taken->sum });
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

	take_paths(paths, half, freed > paths->named_epoch ? freed - 1 : paths->named_epoch);
	paths->named_epoch = epoch;
	kernel_refresh_symbols();
}

void paths_take(struct paths *paths, u32 half, bool all)
{
	if (paths_modules_changed(paths))
		renew_symbols(paths, half);
	take_paths(paths, half, all ? CONTROL_EPOCH : paths->named_epoch);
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
