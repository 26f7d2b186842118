/* SPDX-License-Identifier: GPL-2.0 */
/* Which kernel is running, and how it was built. */
#ifndef HOST_RELEASE_H
#define HOST_RELEASE_H

#include <stdbool.h>

#define KERNEL_BTF_FILE	"/sys/kernel/btf/vmlinux"

bool kernel_is_at_least(int major, int minor);

/* Does it switch tasks in the middle of its own code? */
enum preemption {
	PREEMPTS_NOT,
	PREEMPTS_MAYBE,	/* it was chosen at boot, and debugfs is out of reach */
	PREEMPTS,
};

enum preemption kernel_preemption(void);

#endif /* HOST_RELEASE_H */
