// SPDX-License-Identifier: GPL-2.0
/* In place of dwarf.c, for a build without libdw. */
#include "host/vmlinux.h"
#include "params/dwarf.h"

struct kernel_dwarf *kernel_dwarf_open(const char *vmlinux, const char *notes)
{
	vmlinux_refuse(vmlinux, "this build has no libdw; rebuild with libdw-dev");
	return NULL;
}

void kernel_dwarf_close(struct kernel_dwarf *kd)
{
}

bool kernel_dwarf_params(struct kernel_dwarf *kd, u64 offset, bool clone, struct fetch *fetch)
{
	return false;
}

int kernel_dwarf_inlined(struct kernel_dwarf *kd, bool (*wanted)(const char *name, void *data),
			 void (*found)(const struct inlined_copy *copy, void *data), void *data)
{
	return 0;
}
