/* SPDX-License-Identifier: GPL-2.0 */
/* The machine's CPUs, which may come and go. */
#ifndef HOST_CPUS_H
#define HOST_CPUS_H

#include "base/list.h"

#define MAX_CPUS	16384

void cpus_online(struct int_list *cpus);
/* Those that are online or could be brought online. */
void cpus_present(struct int_list *cpus);
int cpus_nr_online(void);
/* Returns 0 if all of @cpus are online; else prints which is not and returns -EUSAGE. */
int cpus_check_online(const struct int_list *cpus);
/* A number that is new each time @cpu comes online, and never 0. */
u64 cpu_plug_id(int cpu);

/* A descriptor that becomes readable when a CPU comes online; or -1, as in some containers. */
int cpus_watch(void);
/* Add the CPUs that have come online since the last call. They may be offline again. */
void cpus_arrived(int watch, struct int_list *cpus);

#endif /* HOST_CPUS_H */
