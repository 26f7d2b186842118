/* SPDX-License-Identifier: GPL-2.0 */
/* The program in the kernel. All of it goes when the tool exits, however that happens. */
#ifndef CAPTURE_BPF_LOADER_H
#define CAPTURE_BPF_LOADER_H

#include "capture/bpf/hooks.h"

struct loader {
	/* Mapped from the kernel. */
	struct state *state;
	struct table *tables;
	struct counts *hits;	/* by COUNTS_INDEX */
	struct counts *sums;	/* NULL without --weight */
	struct ids *ids;	/* only the first, unless the tool is in a PID namespace */
	int nr_cpus;

	/* Private. */
	struct program *program;
	struct bpf_link *links[NR_SLOTS + 6];
	size_t nr_links;
};

/*
 * Plan the functions, then load and attach all, with counting off. @cgroups are descriptors.
 * Returns NULL, or what stands in the way.
 */
const char *loader_open(struct loader *loader, struct hooks *hooks, struct session *session,
			const struct int_list *cgroups);
void loader_close(struct loader *loader);

/* The program to give perf's timer. */
int loader_timer_program(const struct loader *loader);
/* How often the kernel has skipped a program because one was running on that CPU already. */
u64 loader_missed_hits(const struct loader *loader);
u64 loader_missed_forks(const struct loader *loader);
u64 loader_missed_mappings(const struct loader *loader);
/* Return when every run of a program that has begun has ended; or print why not. */
int loader_wait_for_programs(const struct loader *loader);

#endif /* CAPTURE_BPF_LOADER_H */
