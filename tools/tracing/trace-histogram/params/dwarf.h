/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a vmlinux's DWARF says of its functions. Places are offsets from
 * _stext, which hold wherever the kernel was loaded.
 */
#ifndef PARAMS_DWARF_H
#define PARAMS_DWARF_H

#include "params/fetch.h"

struct kernel_dwarf;

struct inlined_copy {
	const char *name;	/* valid until kernel_dwarf_close() */
	u64 offset;
	struct fetch fetch;
};

/*
 * @notes is a file with the build id that @vmlinux must have, or NULL.
 * On failure it says why, and returns NULL.
 */
struct kernel_dwarf *kernel_dwarf_open(const char *vmlinux, const char *notes);
void kernel_dwarf_close(struct kernel_dwarf *kd);

/*
 * Add the parameters of the function at @offset. A @clone is one whose
 * parameters the compiler may have moved. False if it is not described.
 */
bool kernel_dwarf_params(struct kernel_dwarf *kd, u64 offset, bool clone, struct fetch *fetch);

/*
 * Call @found for each inlined copy of the functions that @wanted accepts.
 * Returns 0, or -EINTR if a stop was asked for.
 */
int kernel_dwarf_inlined(struct kernel_dwarf *kd, bool (*wanted)(const char *name, void *data),
			 void (*found)(const struct inlined_copy *copy, void *data), void *data);

#endif /* PARAMS_DWARF_H */
