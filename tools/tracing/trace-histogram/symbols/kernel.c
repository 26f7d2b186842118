// SPDX-License-Identifier: GPL-2.0
/* Source lines for kernel frames, which come already named. */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/diag.h"
#include "symbols/state.h"

/* Only a kernel that shows another build id is known to be another. */
static bool is_other_kernel(const struct object *object)
{
	int fd = open("/sys/kernel/notes", O_RDONLY | O_CLOEXEC);
	const void *id = NULL;
	size_t id_size = object_build_id(object, &id), at = 0, size;
	char notes[4096];
	Elf32_Nhdr note;

	if (fd < 0)
		return false;
	size = max(read(fd, notes, sizeof(notes)), 0);
	close(fd);
	while (at + sizeof(note) <= size) {
		size_t name = at + sizeof(note), desc;

		memcpy(&note, notes + at, sizeof(note));
		desc = name + ((note.n_namesz + 3) & ~3);
		at = desc + ((note.n_descsz + 3) & ~3);
		if (at <= size && note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
		    !memcmp(notes + name, "GNU", 4))
			return note.n_descsz != id_size || memcmp(notes + desc, id, id_size);
	}
	return false;
}

int symbols_load_vmlinux(struct symbols *symbols)
{
	const char *path = symbols->opts.vmlinux, *problem = NULL;
	struct debug_search search = { path, 0, symbols->opts.debug_dirs, true };
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0) {
		problem = strerror(errno);
	} else {
		symbols->vmlinux = object_from_file(fd, &search, &problem);
		close(fd);
	}
	if (symbols->vmlinux && is_other_kernel(symbols->vmlinux))
		problem = "its build id is not that of the running kernel";
	else if (symbols->vmlinux && !object_has_lines(symbols->vmlinux))
		problem = "it has no DWARF; give the one from the kernel's debug package";
	if (!problem)
		return 0;
	diag_error("--vmlinux %s: %s", path, problem);
	return -EINVAL;
}

struct frame_list symbols_kernel_lines(struct symbols *symbols, const struct frame *frame,
				       bool exact)
{
	const struct symbol *symbol = NULL;
	size_t slot = 2 * frame->id + exact;

	array_reserve(symbols->kernel, symbols->max_kernel, slot + 1);
	if (symbols->kernel[slot].nr)
		return symbols->kernel[slot];
	/* By name, since the kernel has been moved and may hide where to. */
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
