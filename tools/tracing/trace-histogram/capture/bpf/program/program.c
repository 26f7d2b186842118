// SPDX-License-Identifier: GPL-2.0
/*
 * The BPF program: one entry point for each slot, and the counting that they share.
 * The tool knows our frames on a stack by their names, so each function begins "th_".
 */
#include "capture/bpf/program/select.h"
#include "capture/bpf/program/timer.h"

char licence[] SEC("license") = "GPL";

/* No program uses these: see loader_wait_for_programs(). */
struct nothing {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
	__uint(max_entries, 1);
} th_nothing SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__uint(key_size, sizeof(__u32));
	__uint(max_entries, 1);
	__array(values, struct nothing);
} th_barrier SEC(".maps");

/* No other run of this slot's program can be on this CPU, so a plain addition will do. */
static __always_inline void add_to(void *map, __u32 root, __u32 path, __u64 value)
{
	struct counts *counts = array_at(map, COUNTS_INDEX(bpf_get_smp_processor_id(), half_of(root)));

	if (likely(counts))
		counts->of[masked(path, NR_PATHS - 1)] += value;
}

static __always_inline __u64 stack_top(void)
{
	void *top;

	asm volatile("%0 = r10" : "=r"(top));
	return address_of(top);
}

static __noinline __u64 th_caller_frame(void)
{
	return peek(stack_top(), true);
}

/*
 * Where the program has saved its caller's bp. Its return address comes next. Newer
 * kernels keep a function's variables elsewhere if they take 64 bytes, as ours may on x86-64.
 */
static __always_inline __u64 own_frame(__u32 slot)
{
	if (IS_ARM64)
		return stack_top() + state.frame_above[slot];
	return settings.private_stacks ? th_caller_frame() : stack_top();
}

static __always_inline __u64 entry_of(const struct regs *regs, __u32 slot)
{
	if (slot == SLOT_MULTI)
		return regs->ip;
	return slot < NR_FUNCTION_SLOTS ? settings.slots[slot].entry : 0;
}

static __always_inline struct place place_of_regs(const struct regs *regs, bool direct)
{
	__u64 bp_at = REG(address_of(regs), bp);

#if IS_ARM64
	return (struct place){ 0, bp_at, shifted(unsigned_address(regs->lr)) };
#else
	return (struct place){ regs->sp, bp_at, peek(regs->sp, direct) };
#endif
}

/* The frame that called the function; or the program, if it is an event's. */
static __always_inline struct place place_above(__u64 frame, __u32 slot, bool direct)
{
	struct place place;
	__u64 words[2];

	/* A function's program is called by a trampoline, which keeps a record, and on arm64 two. */
	if (slot < NR_FUNCTION_SLOTS)
		frame = peek(frame, direct);
	if (slot < NR_FUNCTION_SLOTS && IS_ARM64)
		frame = peek(frame, direct);
	/* A helper takes as long for two words as for one. */
	if (!direct)
		bpf_probe_read_kernel(words, sizeof(words), (void *)(frame + WORD));
	place = (struct place){ frame + WORD, frame, direct ? peek(frame + WORD, true) : words[0] };
	/* The function may have called the trampoline, or jumped to it. */
	if (slot < NR_FUNCTION_SLOTS && !IS_ARM64 &&
	    place.ip - settings.slots[slot].entry <= HOOK_REACH) {
		place.at += WORD;
		place.ip = direct ? peek(place.at, true) : words[1];
	}
	place.ip = shifted(unsigned_address(place.ip));
	return place;
}

/* Add the caller at @ip under @top, and leave a paused walk that goes on from its frame. */
__noinline long th_keep_caller(__u32 root, long top, __u64 bp_at, __u64 ip)
{
	struct scratch *scratch = scratch_of(root);
	struct table *table = table_of(root);
	struct place place = { 0, bp_at };

	if (!scratch || !table)
		return TABLE_FULL;
	top = child_of(table, root, top, is_frame(ip) ? ip : 0);
	step_by_record(&place, settings.direct_loads);
	scratch->cursor = (struct cursor){ top, place };
	return top;
}

/* Count a hit in any kernel, with any options. @frame is the program's own. */
static __noinline int th_count(void *ctx, __u32 slot, __u32 root, long top, __u64 frame)
{
	struct table *table = table_of(root);
	struct place place;
	long result;
	__u32 path;

	if (settings.slots[slot].has_regs)
		place = place_of_regs(ctx, settings.direct_loads);
	else
		place = place_above(frame, slot, settings.direct_loads);
	if (caller_is_apart(&settings, slot)) {
		top = th_keep_caller(root, top, place.bp_at, place.ip);
		result = top < 0 ? TABLE_FULL : WALK_PAUSED;
	} else {
		result = th_walk(root, top, place.at, place.bp_at, place.ip);
	}
	path = path_of_walk(ctx, root, top, result, entry_of(ctx, slot));
	if (settings.user_callers && path && table)
		path = th_path_find(root, th_add_user_stack(ctx, root, leaf_of(table, path)));
	if (unlikely(!path))
		return 0;
	add_to(&th_hits, root, path, 1);
	if (settings.slots[slot].weight.size)
		add_to(&th_sums, root, path, weight_of(ctx, &settings.slots[slot]));
	return 0;
}

static __always_inline void hit(void *ctx, __u32 slot, bool has_regs)
{
	__u32 tid = current_task()->pid, root = READ_ONCE(state.control) | slot;
	long top = root, result;

	if (!(root & CONTROL_ON) || is_marked(tid) != settings.marked_count)
		return;
	if (slot == SLOT_MULTI || settings.extras) {
		top = select_hit(ctx, slot, root, slot == SLOT_MULTI ? shifted(entry_of(ctx, slot)) : 0);
		if (unlikely(top == TABLE_FULL))
			count_up(state.statistics.dropped);
		if (top < 0)
			return;
	}
	/* Most hits go no further than this. A path's first one is walked again. */
	if (!IS_ARM64 && settings.is_plain) {
		result = walk_quickly(root, top, has_regs ? place_of_regs(ctx, true) :
							    place_above(own_frame(slot), slot, true));
		if (unlikely(result == WALK_PAUSED))
			result = th_walk_on(root);
		if (likely(has_path(result))) {
			add_to(&th_hits, root, result >> 32, 1);
			return;
		}
	}
	th_count(ctx, slot, root, top, own_frame(slot));
}

/* Returning 0 from a tracepoint's program would hide the event from perf's other users. */
#define PROGRAM(section, name, slot, has_regs, result) \
	SEC(section) int name(void *ctx) \
	{ \
		hit(ctx, slot, has_regs); \
		return result; \
	}

#define SLOT_PROGRAMS(n) \
	PROGRAM("?fentry", th_function##n, n, false, 0) \
	PROGRAM("?kprobe.multi", th_probe##n, n, true, 0) \
	PROGRAM("?raw_tp", th_raw_event##n, NR_FUNCTION_SLOTS + (n), false, 0) \
	PROGRAM("?tp", th_event##n, NR_FUNCTION_SLOTS + (n), false, 1)

SLOT_PROGRAMS(0) SLOT_PROGRAMS(1) SLOT_PROGRAMS(2) SLOT_PROGRAMS(3)
SLOT_PROGRAMS(4) SLOT_PROGRAMS(5) SLOT_PROGRAMS(6) SLOT_PROGRAMS(7)
SLOT_PROGRAMS(8) SLOT_PROGRAMS(9) SLOT_PROGRAMS(10) SLOT_PROGRAMS(11)
SLOT_PROGRAMS(12) SLOT_PROGRAMS(13) SLOT_PROGRAMS(14) SLOT_PROGRAMS(15)

SEC("?kprobe.multi") int th_functions(struct regs *regs)
{
	hit(regs, SLOT_MULTI, true);
	return 0;
}

/* Returning 0 keeps perf from writing a sample. */
SEC("?perf_event") int th_timer(struct regs *regs)
{
	__u32 tid = current_task()->pid, root = READ_ONCE(state.control) | SLOT_TIMER, path;
	struct scratch *scratch = scratch_of(root);
	struct table *table = table_of(root);
	__u64 skipped;
	long ref;

	if (!scratch || !table || !(root & CONTROL_ON))
		return 0;
	skipped = ticks_skipped(regs, scratch);
	if (is_marked(tid) != settings.marked_count)
		return 0;
	ref = select_hit(regs, SLOT_TIMER, root, 0);
	if (ref == HIT_UNWANTED)
		return 0;
	if (skipped)
		__sync_fetch_and_add(&state.statistics.skipped, skipped);
	if (!tid) {
		count_up(state.statistics.idle);
		return 0;
	}
	if (ref >= 0)
		ref = tick_leaf(regs, table, scratch, root, ref);
	path = ref == HIT_UNWANTED ? 0 : th_path_find(root, ref);
	if (path)
		add_to(&th_hits, root, path, 1);
	return 0;
}

static __always_inline __u32 next_epoch(void)
{
	return __sync_add_and_fetch(&state.control, CONTROL_EPOCH_STEP) & CONTROL_EPOCH;
}

SEC("?raw_tp/module_load") int th_module_load(void *ctx)
{
	next_epoch();
	return 0;
}

SEC("?raw_tp/module_free") int th_module_free(void *ctx)
{
	state.freed_epoch = next_epoch();
	return 0;
}
