// SPDX-License-Identifier: GPL-2.0
#include "base/diag.h"
#include "read/doubles.h"
#include "read/pairing.h"

/* Entries kept per lane: one for each interrupt level, and some that never get a stack. */
#define MAX_WAITING		8
/* The traced function is within this many frames of the top; those above are the tracer's. */
#define MAX_TRACER_FRAMES	6
/* A function's call to the tracer lies within this many bytes of its start. */
#define MAX_ENTRY_OFFSET	16

/* An entry whose stacks may still come. */
struct waiting {
	struct traced *traced;
	const struct frame *parent;
	u64 weight;
	const struct label *labels;
	int tid;
	enum irq_level level;
	struct path *path;		/* where it was counted, once it has a kernel stack */
	bool has_user_stack;
	bool never_had_entry;		/* a stack with no entry, though none was lost */
};

struct cpu {
	int number;
	u64 gaps;
};

/* One instance's buffer on one CPU. */
struct lane {
	const char *instance;
	const struct cpu *cpu;
	u64 gaps;			/* if behind cpu->gaps, @waiting is stale */
	int nr;
	struct waiting waiting[MAX_WAITING];	/* oldest first */
};

struct pairing {
	struct loader *ldr;
	struct dict cpus;
	struct hash_table lanes;
	struct lane *last_lane;
	struct dict subjects;
	struct arena arena;
	struct model *orphans;		/* stacks whose event is missing */
	struct dict doubles;
	const struct frame **frames;
	u64 truncated;
	u64 user_stacks;
	u64 lost_before;		/* by the files that were read earlier */
};

struct pairing *pairing_new(struct loader *ldr)
{
	struct pairing *p = xcalloc(1, sizeof(*p));

	p->ldr = ldr;
	p->lost_before = model_loss(ldr->model, LOSS_LOST);
	p->orphans = model_new(ldr->model->by);
	p->frames = xmalloc(2 * (MAX_STACK_DEPTH + 1) * sizeof(*p->frames));
	return p;
}

struct traced *pairing_subject(struct pairing *p, const char *event, const struct frame *function,
			       bool is_probe)
{
	struct traced key = { event, function, is_probe };

	return dict_get(&p->subjects, &key, is_probe);
}

static struct cpu *pairing_cpu(struct pairing *p, int number)
{
	struct cpu key = { number };

	return dict_get(&p->cpus, &key, number);
}

static bool lane_matches(const void *item, const void *key)
{
	const struct context *ctx = key;
	const struct lane *lane = item;

	return lane->cpu->number == ctx->task.cpu && lane->instance == ctx->task.instance;
}

static struct lane *find_lane(struct pairing *p, const struct context *ctx)
{
	u64 hash = hash_pointer(ctx->task.cpu, ctx->task.instance);
	struct lane *lane = hash_find(&p->lanes, hash, lane_matches, ctx);

	if (unlikely(!lane)) {
		lane = arena_alloc(&p->arena, sizeof(*lane));
		lane->instance = ctx->task.instance;
		lane->cpu = pairing_cpu(p, ctx->task.cpu);
		hash_add(&p->lanes, hash, lane);
	}
	return lane;
}

static inline struct lane *pairing_lane(struct pairing *p, const struct context *ctx)
{
	struct lane *lane = p->last_lane;

	if (!lane || !lane_matches(lane, ctx))
		lane = find_lane(p, ctx);
	p->last_lane = lane;
	if (unlikely(lane->gaps != lane->cpu->gaps)) {
		lane->gaps = lane->cpu->gaps;
		lane->nr = 0;
	}
	return lane;
}

/* Could a new entry in @ctx be an interrupt's, with @entry's stack still to come? */
static bool may_interrupt(const struct context *ctx, const struct waiting *entry)
{
	if (entry->tid != ctx->tid)
		return false;
	if (!ctx->level || entry->level != ctx->level)
		return entry->level <= ctx->level;
	/* The first functions of an interrupt still have the flags of what it interrupted. */
	return !entry->path && entry->traced && entry->traced->paired;
}

static struct waiting *lane_push(struct lane *lane, const struct context *ctx)
{
	while (lane->nr && !may_interrupt(ctx, &lane->waiting[lane->nr - 1]))
		lane->nr--;
	if (lane->nr == MAX_WAITING) {
		lane->nr = MAX_WAITING / 2;
		memcpy(lane->waiting, lane->waiting + lane->nr, lane->nr * sizeof(struct waiting));
	}
	lane->waiting[lane->nr] = (struct waiting){ .tid = ctx->tid, .level = ctx->level };
	return &lane->waiting[lane->nr++];
}

void pairing_event(struct pairing *p, const struct context *ctx, struct traced *traced,
		   const struct frame *parent, u64 weight)
{
	struct waiting *entry = lane_push(pairing_lane(p, ctx), ctx);

	entry->traced = traced;
	entry->parent = parent;
	entry->weight = weight;
	entry->labels = ctx->task.labels;
	if (traced)
		traced->seen++;
}

void pairing_lost(struct pairing *p, int cpu, u64 count)
{
	pairing_cpu(p, cpu)->gaps++;
	if (count == LOST_UNKNOWN)
		model_add_loss(p->ldr->model, "gaps", "losses of unknown size", 1);
	else
		model_add_loss(p->ldr->model, LOSS_LOST, NULL, count);
}

static bool is_function(const struct frame *frame, const struct frame *function)
{
	if (!function->name)
		return frame->address - function->address <= MAX_ENTRY_OFFSET;
	return frame->name == function->name;
}

/* Where in @stack the traced function is; or, if it was left out, where its caller is. */
static u32 find_function(const struct waiting *entry, const struct stack *stack, bool *present)
{
	const struct frame *function = entry->traced->function;
	u32 limit = min_t(u32, stack->depth, MAX_TRACER_FRAMES), unnamed = 0;

	for (u32 i = 0; i < limit; i++) {
		const struct frame *frame = stack->frames[i];

		*present = is_function(frame, function);
		if (*present || (entry->parent && is_function(frame, entry->parent)))
			return i;
		if (frame->name && entry->traced->is_probe)
			break;
	}
	/* A trampoline has no name. */
	*present = false;
	while (function->name && unnamed < limit && !stack->frames[unnamed]->name)
		unnamed++;
	return unnamed < limit ? unnamed : 0;
}

static bool starts_with_function(const struct waiting *entry, const struct stack *stack)
{
	bool present = false;

	if (entry->traced && entry->traced->function)
		find_function(entry, stack, &present);
	return present;
}

/*
 * Does @stack belong to @below rather than to the newer entry @top? Without the
 * flags column, @top may be an interrupt's that gets no stack. So look for the
 * traced function in the stack, or at which of the two events has had stacks.
 */
static bool fits_better(const struct waiting *below, const struct waiting *top,
			const struct stack *stack)
{
	if (!below->traced || !below->traced->paired)
		return false;
	if (below->traced->function)
		return starts_with_function(below, stack) && !starts_with_function(top, stack);
	return top->traced && !top->traced->paired && top->traced->seen > MAX_WAITING &&
	       below->traced->seen == below->traced->paired + 1;
}

static struct waiting *lane_find(struct lane *lane, const struct context *ctx,
				 const struct stack *kernel_stack)
{
	struct waiting *found = NULL;

	for (int i = lane->nr - 1; i >= 0; i--) {
		struct waiting *entry = &lane->waiting[i];

		if (entry->tid != ctx->tid || entry->level != ctx->level || entry->has_user_stack ||
		    (kernel_stack && entry->path))
			continue;
		if (!found || fits_better(entry, found, kernel_stack))
			found = entry;
		if (ctx->level || !kernel_stack)
			break;
	}
	return found;
}

/* Put the path of @entry, up to the end of its kernel stack, in p->frames and @hit. */
static void pairing_build(struct pairing *p, const struct context *ctx,
			  const struct waiting *entry, const struct stack *stack, struct hit *hit)
{
	const struct traced *traced = entry ? entry->traced : NULL;
	bool present = true;
	u32 first = 0;

	*hit = (struct hit){
		.event = traced ? traced->event : NULL,
		.frames = p->frames,
		.cut = stack->cut,
		.task = ctx->task,
		.measures = { 1, entry ? entry->weight : 0 },
	};
	hit->task.labels = entry ? entry->labels : NULL;
	if (traced && traced->function)
		first = find_function(entry, stack, &present);
	else if ((!traced || traced->is_probe) && stack->depth > 1 && !stack->frames[0]->name &&
		 stack->frames[1]->name)
		first = 1;	/* a probe's trampoline, or that of a function with no entry */
	if (!present) {
		p->frames[hit->depth++] = traced->function;
	} else if (traced && traced->function && traced->is_probe && first + 1 < stack->depth) {
		const struct frame *next = stack->frames[first + 1];

		/* A kprobe may show its function twice. An offset well into it is recursion. */
		first += is_function(next, traced->function) &&
			 next->offset <= traced->function->offset + MAX_ENTRY_OFFSET / 2;
	}
	for (u32 i = first; i < stack->depth; i++)
		p->frames[hit->depth++] = stack->frames[i];
}

static struct model *pairing_model(struct pairing *p, const struct waiting *entry)
{
	return entry->traced ? p->ldr->model : p->orphans;
}

static struct waiting *pairing_claim(struct pairing *p, const struct context *ctx,
				     const struct stack *kernel_stack)
{
	struct lane *lane = pairing_lane(p, ctx);
	struct waiting *entry = lane_find(lane, ctx, kernel_stack);

	if (!entry) {
		bool after_entry = lane->nr;

		entry = lane_push(lane, ctx);
		entry->never_had_entry = after_entry;
	}
	/* Newer entries came from interrupts that have returned: they get no stack now. */
	lane->nr = entry - lane->waiting + 1;
	if (entry->traced && !entry->path)
		entry->traced->paired++;
	p->ldr->found = true;
	return entry;
}

void pairing_kernel_stack(struct pairing *p, const struct context *ctx, struct stack *stack)
{
	struct waiting *entry = pairing_claim(p, ctx, stack);
	struct hit hit;

	if (stack->last_path && stack->last_traced == entry->traced && !p->ldr->model->by &&
	    stack->last_path->task.instance == ctx->task.instance) {
		measures_count(&stack->last_path->measures, entry->weight);
	} else {
		pairing_build(p, ctx, entry, stack, &hit);
		stack->last_path = model_add(pairing_model(p, entry), &hit);
		stack->last_traced = entry->traced;
	}
	entry->path = stack->last_path;
	p->truncated += stack->cut;
	if (unlikely(entry->never_had_entry) && entry->path)
		doubles_suspect(&p->doubles, entry->path);
}

void pairing_user_stack(struct pairing *p, const struct context *ctx, const struct stack *stack)
{
	struct waiting *entry = pairing_claim(p, ctx, NULL);
	struct path *kernel = entry->path;
	struct hit hit;

	entry->has_user_stack = true;
	p->user_stacks++;
	if (kernel && !stack->depth)
		return;
	pairing_build(p, ctx, entry, &(struct stack){}, &hit);
	if (kernel) {
		/* The hit was counted with its kernel stack alone: move it. */
		kernel->measures.hits--;
		kernel->measures.sum -= kernel->measures.sum == ~0ULL ? 0 : entry->weight;
		hit.cut = kernel->cut;
		hit.depth = kernel->frames[0] == frame_named(FRAME_NO_STACK) ? 0 : kernel->depth;
		memcpy(p->frames, kernel->frames, hit.depth * sizeof(*p->frames));
	}
	for (u32 i = 0; i < stack->depth; i++)
		p->frames[hit.depth++] = frame_with(stack->frames[i], FRAME_USER);
	model_add(pairing_model(p, entry), &hit);
}

/* Add the stacks that had no entry. If just one event has stacks, they must be its. */
static void pairing_adopt(struct pairing *p, struct model *model)
{
	const struct traced *traced;
	const char *event = NULL;
	int nr = 0;

	dict_for_each(&p->subjects, traced) {
		if (traced->paired) {
			event = traced->event;
			nr++;
		}
	}
	doubles_judge(&p->doubles, p->ldr->model, p->orphans, &p->subjects);
	for (size_t i = 0; i < p->orphans->nr_paths; i++) {
		if (!doubles_has(&p->doubles, p->orphans->paths[i]))
			model_add_path(model, p->orphans->paths[i], nr == 1 ? event : NULL);
	}
}

void pairing_preview(struct pairing *p, struct model *model, const struct context *ctx,
		     const struct stack *stack)
{
	struct hit hit;

	pairing_adopt(p, model);
	if (stack) {
		pairing_build(p, ctx, lane_find(pairing_lane(p, ctx), ctx, stack), stack, &hit);
		model_add(model, &hit);
		p->ldr->found = true;
	}
}

/* ftrace counts the entries that it overwrote, and a hit with its stacks is two or three. */
static void pairing_explain_lost(const struct pairing *p)
{
	u64 lost = model_loss(p->ldr->model, LOSS_LOST), entries = p->user_stacks, hits = 0;
	const struct traced *traced;

	dict_for_each(&p->subjects, traced) {
		entries += traced->seen + traced->paired;
		hits += traced->paired;
	}
	if (lost > p->lost_before && hits)
		diag_note("%s: %llu entries were lost; as stacks are entries too, that is about %.0f hits",
			  p->ldr->in.name, lost - p->lost_before,
			  (double)(lost - p->lost_before) * hits / entries);
}

void pairing_free(struct pairing *p)
{
	const struct traced *traced;

	pairing_adopt(p, p->ldr->model);
	pairing_explain_lost(p);
	model_add_loss(p->ldr->model, LOSS_TRUNCATED, NULL, p->truncated);
	dict_for_each(&p->subjects, traced) {
		if (traced->function && !traced->is_probe && traced->paired)
			model_add_loss(p->ldr->model, LOSS_STACKLESS, NULL,
				       traced->seen - traced->paired);
	}
	dict_release(&p->cpus);
	hash_release(&p->lanes);
	dict_release(&p->subjects);
	dict_release(&p->doubles);
	arena_release(&p->arena);
	model_free(p->orphans);
	free(p->frames);
	free(p);
}
