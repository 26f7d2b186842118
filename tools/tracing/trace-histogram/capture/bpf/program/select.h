/* SPDX-License-Identifier: GPL-2.0 */
/* Which hits count, and what they bring: tasks, CPUs, cgroups, filters and weights. */
#ifndef CAPTURE_BPF_PROGRAM_SELECT_H
#define CAPTURE_BPF_PROGRAM_SELECT_H

#include "capture/bpf/program/common.h"

struct task_struct {
	int pid;
	char comm[16];
} __of_kernel;

struct {
	__uint(type, BPF_MAP_TYPE_CGROUP_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
	__uint(max_entries, MAX_CGROUPS);
} th_cgroups SEC(".maps");

static __always_inline __u64 *mark_word(__u32 tid)
{
	return &state.marks[tid / 64 & (PID_WORDS - 1)];
}

static __always_inline bool is_marked(__u32 tid)
{
	return *mark_word(tid) >> (tid & 63) & 1;
}

static __always_inline void set_mark(__u32 tid, bool marked)
{
	if (marked)
		__sync_fetch_and_or(mark_word(tid), 1ULL << (tid & 63));
	else
		__sync_fetch_and_and(mark_word(tid), ~(1ULL << (tid & 63)));
}

static __always_inline bool place_counts(void)
{
	if (settings.some_cpus) {
		__u32 cpu = bpf_get_smp_processor_id();

		if (!(settings.cpus[cpu / 64 & (CPU_WORDS - 1)] >> (cpu & 63) & 1))
			return false;
	}
	for (__u32 i = 0; i < MAX_CGROUPS && i < settings.nr_cgroups; i++) {
		if (bpf_current_task_under_cgroup(&th_cgroups, i) == 1)
			return true;
	}
	return !settings.nr_cgroups;
}

static __always_inline __u64 field_value(void *ctx, const volatile struct field *field)
{
	/* Read the word that ends with the field: what lies after the context may not be mapped. */
	__u64 word = peek(address_of(ctx) + field->offset + field->size - WORD,
			  settings.direct_loads);
	__u32 shift = 8 * (WORD - field->size) & 63;

	return field->is_signed ? (__u64)((__s64)word >> shift) : word >> shift;
}

static __always_inline bool term_holds(void *ctx, const volatile struct term *term)
{
	/* With the top bit flipped, signed numbers compare as unsigned ones. */
	__u64 value = field_value(ctx, &term->field);
	__u64 flip = (__u64)term->field.is_signed << 63;

	switch (term->comparison) {
	case COMPARE_EQUAL:
		return value == term->value;
	case COMPARE_LESS:
		return (value ^ flip) < (term->value ^ flip);
	case COMPARE_GREATER:
		return (value ^ flip) > (term->value ^ flip);
	default:
		return value & term->value;
	}
}

static __always_inline bool filter_passes(void *ctx, const volatile struct slot *slot)
{
	__u32 next = 0;

#pragma nounroll
	for (__u32 i = 0; i < MAX_TERMS && i < slot->nr_terms; i++) {
		if (next == i)
			next = term_holds(ctx, &slot->terms[i]) ? slot->terms[i].next[1] :
									  slot->terms[i].next[0];
	}
	return next != FILTER_FAIL;
}

/* A negative value weighs nothing. */
static __always_inline __u64 weight_of(void *ctx, const volatile struct slot *slot)
{
	__u64 value = field_value(ctx, &slot->weight);

	return slot->weight.is_signed && (__s64)value < 0 ? 0 : value;
}

#endif /* CAPTURE_BPF_PROGRAM_SELECT_H */
