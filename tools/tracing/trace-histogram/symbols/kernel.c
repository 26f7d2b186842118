// SPDX-License-Identifier: GPL-2.0
/* Source lines for kernel frames, which come already named. */
#include <unistd.h>

#include "host/vmlinux.h"
#include "symbols/state.h"

int symbols_load_vmlinux(struct symbols *symbols)
{
	const char *path = symbols->opts.vmlinux, *problem = NULL;
	struct debug_search search = { path, 0, symbols->opts.debug_dirs, true };
	int fd = vmlinux_open(path, KERNEL_NOTES);

	if (fd < 0)
		return fd;
	symbols->vmlinux = object_from_file(fd, &search, &problem);
	close(fd);
	if (symbols->vmlinux && !object_has_lines(symbols->vmlinux))
		problem = "it has no DWARF; give the one from the kernel's debug package";
	return problem ? vmlinux_refuse(path, problem) : 0;
}

struct frame_list symbols_kernel_lines(struct symbols *symbols, const struct frame *frame,
				       bool exact)
{
	const struct symbol *symbol = NULL;
	size_t slot = 2 * frame->id + exact;

	array_reserve(symbols->kernel, symbols->max_kernel, slot + 1);
	if (symbols->kernel[slot].nr)
		return symbols->kernel[slot];
	/* Look it up by name: the kernel runs at a random address, which may be hidden. */
	if (symbols->vmlinux && frame->name && !frame->module && (frame->flags & FRAME_HAS_OFFSET))
		symbol = object_symbol_named(symbols->vmlinux, frame->name, frame->size);
	if (symbol)
		symbols->kernel[slot] = symbols_expand(symbols, symbols->vmlinux, symbol->start +
						       frame->offset - (!exact && frame->offset),
						       frame);
	else
		symbols->kernel[slot] = symbols_expand(symbols, NULL, 0, frame);
	return symbols->kernel[slot];
}
