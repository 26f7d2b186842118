/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's symbols. One table serves the whole process. */
#ifndef CAPTURE_KALLSYMS_H
#define CAPTURE_KALLSYMS_H

#include "model/frame.h"

struct ksym {
	u64 address;
	const char *name;
	const char *module;	/* interned; NULL for vmlinux */
	bool text;
};

/*
 * Read /proc/kallsyms, once. Returns 0, or prints why not, as when the
 * addresses are hidden, and returns -errno. A session does it if any source
 * takes stacks or probes functions.
 */
int kallsyms_load(void);
/* The same, but hidden addresses are no error, and nothing is printed. */
int kallsyms_load_names(void);
/* All symbols, by address. Valid until kallsyms_frame() or kallsyms_refresh(). */
const struct ksym *kallsyms_all(size_t *nr);
/* The address of the symbol after @skip others of that name in @module, or 0. */
u64 kallsyms_address(const char *name, const char *module, u32 skip);

/*
 * The frame at @address, with name, offset, size, module and address; or with
 * the address alone. A return address belongs to the call before it. Cached.
 */
const struct frame *kallsyms_frame(u64 address, bool is_return);

/* Read the table again if modules have come or gone. Returns true if so. */
bool kallsyms_refresh(void);
/* The kernel has made or dropped code outside any module, such as a BPF program. */
void kallsyms_add_code(u64 address, u64 size, const char *name, const char *module);
void kallsyms_remove_code(u64 address);
/* Changes whenever an address may have a new name. */
unsigned int kallsyms_generation(void);

#endif /* CAPTURE_KALLSYMS_H */
