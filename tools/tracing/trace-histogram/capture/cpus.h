/* SPDX-License-Identifier: GPL-2.0 */
/* The machine's CPUs, which may come and go. */
#ifndef CAPTURE_CPUS_H
#define CAPTURE_CPUS_H

#include "capture/options.h"

void cpus_online(struct int_list *cpus);
/* Those that are online or could be brought online. */
void cpus_present(struct int_list *cpus);
/* A number that is new each time @cpu comes online, and never 0. */
u64 cpu_plug_id(int cpu);

/* A descriptor that becomes readable when a CPU comes online; or -1, as in some containers. */
int cpus_watch(void);
/* Add the CPUs that have come online since the last call. They may be offline again. */
void cpus_arrived(int watch, struct int_list *cpus);

#endif /* CAPTURE_CPUS_H */
