/* SPDX-License-Identifier: GPL-2.0 */
/* The symbols of the running kernel. */
#ifndef HOST_KERNEL_H
#define HOST_KERNEL_H

#include "host/kallsyms.h"

/* The table. It is empty until one of the next two calls has succeeded. */
struct kallsyms *kernel_symbols(void);
/* Read /proc/kallsyms, once. Returns 0, or prints why not, as when addresses are hidden. */
int kernel_load_symbols(void);
/* The same, but hidden addresses are no error, and nothing is printed. */
int kernel_load_names(void);
/* Read it again if modules have come or gone. Returns true if so. */
bool kernel_refresh_symbols(void);
/* From now on only that call reads it again, and no longer an address that has no name. */
void kernel_hold_symbols(void);

static inline const struct frame *kernel_frame(u64 address, bool is_return)
{
	return kallsyms_frame(kernel_symbols(), address, is_return);
}

/* Could a whole kernel stack end in @outermost? If not, the unwinder gave up there. */
bool kernel_stack_can_end_in(const struct frame *outermost);

/* The address of a function in vmlinux, or 0. */
static inline u64 kernel_address(const char *name)
{
	return kallsyms_address(kernel_symbols(), name, NULL, 0);
}

#endif /* HOST_KERNEL_H */
