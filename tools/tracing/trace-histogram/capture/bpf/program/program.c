// SPDX-License-Identifier: GPL-2.0
/*
 * The BPF program: one entry point for each slot, and the counting that they share.
 * The tool knows our frames on a stack by their names, so each function begins "th_".
 */
#include "capture/bpf/program/select.h"
#include "capture/bpf/program/stock.h"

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

/* In place of a node: the hit is not wanted. */
#define HIT_UNWANTED	(-4L)

/* Apply the rarer options, and return the node under which the frames go. */
static __noinline long th_select(void *ctx, __u32 slot, __u32 root, __u64 entry, __u32 pid)
{
	struct table *table = table_of(root);
	const __u32 *comm;
	long top = root;

	if (!table || !place_counts() || !filter_passes(ctx, &settings.slots[slot]))
		return HIT_UNWANTED;
	if (slot == SLOT_MULTI)
		top = child_of(table, root, top, entry);
	if (settings.by_pid)
		top = child_of(table, root, top, pid);
	if (!settings.by_comm)
		return top;
	comm = (const __u32 *)((struct task_struct *)bpf_get_current_task_btf())->comm;
#pragma unroll
	for (int i = 0; i < 4; i++) {
		__u32 word = comm[i];

		top = child_of(table, root, top, word);
		if (!(word >> 24))
			break;
	}
	return top;
}

/* No other run of this slot's program can be on this CPU, so a plain addition will do. */
static __always_inline void add_to(void *map, __u32 root, __u32 path, __u64 value)
{
	struct counts *counts = array_at(map, COUNTS_INDEX(bpf_get_smp_processor_id(), half_of(root)));

	if (likely(counts))
		counts->of[masked(path, NR_PATHS - 1)] += value;
}

static __noinline int th_weigh(void *ctx, __u32 slot, __u32 root, __u32 path)
{
	add_to(&th_sums, root, path, weight_of(ctx, &settings.slots[slot]));
	return 0;
}

/* Where the program has saved its caller's bp. Its return address comes next. */
static __always_inline __u64 own_frame(void)
{
	void *frame;

	asm volatile("%0 = r10" : "=r"(frame));
	return address_of(frame);
}

static __always_inline long walk_from_hook(void *ctx, __u32 slot, __u32 root, long top, __u64 entry,
					   bool has_regs, bool direct)
{
	const struct x86_regs *regs = ctx;
	__u64 frame, at, ip;

	if (has_regs)
		return th_walk(root, top, regs->sp, regs->bp, peek(regs->sp, direct));
	frame = own_frame();
	/* A function's program is called by a trampoline, which keeps a frame pointer. */
	if (slot < NR_FUNCTION_SLOTS)
		frame = peek(frame, direct);
	at = frame + WORD;
	ip = peek(at, direct);
	/* The function may have called the trampoline, or jumped to it. */
	if (slot < NR_FUNCTION_SLOTS && ip - entry <= HOOK_REACH) {
		at += WORD;
		ip = peek(at, direct);
	}
	return th_walk(root, top, at, peek(frame, direct), ip);
}

/*
 * Keep this function's frame under 64 bytes. Newer kernels put a larger one on a stack of
 * its own, where own_frame() leads nowhere and every hit falls to the stock unwinder.
 */
static __always_inline void hit(void *ctx, __u32 slot, __u64 entry, bool has_regs)
{
	__u64 task = bpf_get_current_pid_tgid();
	__u32 root = READ_ONCE(state.control) | slot, path;
	long top = root, leaf;

	if (!(root & CONTROL_ON) || is_marked(task) != settings.marked_count)
		return;
	if (slot == SLOT_MULTI || settings.has_extras) {
		top = th_select(ctx, slot, root, entry, task >> 32);
		if (top == TABLE_FULL)
			count_up(state.statistics.dropped);
		if (top < 0)
			return;
	}
	leaf = settings.direct_loads ? walk_from_hook(ctx, slot, root, top, entry, has_regs, true) :
				       walk_from_hook(ctx, slot, root, top, entry, has_regs, false);
	if (leaf == WALK_PAUSED)
		leaf = th_walk_on(root);
	path = leaf >> 32;
	if (unlikely(path - 1 >= NR_PATHS - 1 || settings.verify)) {
		path = th_settle(ctx, root, top, leaf < 0 ? leaf : (__u32)leaf, entry);
		if (!path)
			return;
	}
	add_to(&th_hits, root, path, 1);
	if (settings.slots[slot].weight.size)
		th_weigh(ctx, slot, root, path);
}

/* Returning 0 from a tracepoint's program would hide the event from perf's other users. */
#define PROGRAM(section, name, slot, has_regs, result) \
	SEC(section) int name(void *ctx) \
	{ \
		hit(ctx, slot, (slot) < NR_FUNCTION_SLOTS ? settings.slots[slot].entry : 0, has_regs); \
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

SEC("?kprobe.multi") int th_functions(struct x86_regs *regs)
{
	hit(regs, SLOT_MULTI, regs->ip, true);
	return 0;
}

SEC("?raw_tp/task_newtask") int th_fork(struct bpf_raw_tracepoint_args *ctx)
{
	struct task_struct *child = (void *)ctx->args[0];

	set_mark(BPF_CORE_READ(child, pid), is_marked(bpf_get_current_pid_tgid()));
	return 0;
}

/* The other backends start a command at this point of exec() too. */
SEC("?raw_tp/task_rename") int th_exec(void *ctx)
{
	__u32 tid = bpf_get_current_pid_tgid();

	if (tid && tid == state.waiting_pid) {
		set_mark(tid, true);
		state.waiting_pid = 0;
	}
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
