/* SPDX-License-Identifier: GPL-2.0 */
/*
 * User frames. An address means nothing without what its process had mapped there, so they
 * go under the pid and a generation of its mappings, and the path keeps its first time.
 */
#ifndef CAPTURE_BPF_PROGRAM_USER_H
#define CAPTURE_BPF_PROGRAM_USER_H

#include "capture/bpf/program/tasks.h"
#include "capture/bpf/program/trie.h"

struct user_pass {
	__u32 root;
	__u32 high;
	long ref;
};

static long th_add_user_frame(__u32 index, struct user_pass *pass)
{
	struct scratch *scratch = scratch_of(pass->root);
	struct table *table = table_of(pass->root);
	__u64 address;
	__u32 high;

	if (!scratch || !table)
		return 1;
	address = scratch->stock[masked(index, MAX_FRAMES)];
	/* Through code without frame pointers, a walk can give any number. */
	high = (address >> USER_HIGH_SHIFT & (USER_HIGH / 2 - 1)) | USER_HIGH;
	if (high != pass->high)
		pass->ref = child_of(table, pass->root, pass->ref, high);
	pass->high = high;
	pass->ref = child_of(table, pass->root, pass->ref, address & (USER_HIGH - 1));
	return 0;
}

/* Put the @nr addresses in scratch.stock under @parent, and return the leaf. */
__noinline long th_add_user_frames(__u32 root, long parent, __u32 nr, __u32 is_cut)
{
	__u32 pid = bpf_get_current_pid_tgid() >> 32;
	struct table *table = table_of(root);
	struct user_pass pass = { root };
	struct node *leaf;

	if (!table)
		return TABLE_FULL;
	parent = child_of(table, root, child_of(table, root, parent, WORD_USER), local_id(pid));
	pass.ref = child_of(table, root, parent, *generation_of(pid));
	bpf_loop(nr, th_add_user_frame, &pass, 0);
	if (is_cut)
		pass.ref = child_of(table, root, pass.ref, USER_CUT);
	if (pass.ref < 0)
		return TABLE_FULL;
	leaf = node_at(table, pass.ref);
	if (!leaf->born_ns)
		leaf->born_ns = bpf_ktime_get_ns();
	return pass.ref;
}

static __noinline long th_add_user_stack(void *ctx, __u32 root, long parent)
{
	struct scratch *scratch = scratch_of(root);
	long size;
	__u32 nr;

	if (!scratch)
		return TABLE_FULL;
	size = bpf_get_stack(ctx, scratch->stock, MAX_FRAMES * WORD, BPF_F_USER_STACK);
	/* A kernel thread has none. */
	if (!size)
		return parent;
	nr = size > 0 ? (__u64)size / WORD : 0;
	return th_add_user_frames(root, parent, nr, size < 0 || nr >= settings.stock_depth);
}

#endif /* CAPTURE_BPF_PROGRAM_USER_H */
