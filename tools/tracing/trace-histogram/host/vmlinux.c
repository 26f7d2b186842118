// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/intern.h"
#include "host/vmlinux.h"

#ifdef HAVE_LIBDW
#include <elfutils/libdwelf.h>

/* Another build would give wrong lines and misplaced probes, so an unknown id is refused too. */
static const char *check_build_id(Elf *elf, const char *notes)
{
	int fd = open(notes, O_RDONLY | O_CLOEXEC);
	ssize_t id_size, size;
	const void *id;
	char buf[4096];

	if (fd < 0)
		return intern_printf("its build id cannot be compared with the running kernel's (%s: %s); mount sysfs",
				     notes, strerror(errno));
	size = read(fd, buf, sizeof(buf));
	close(fd);
	id_size = dwelf_elf_gnu_build_id(elf, &id);
	return size > 0 && id_size > 0 && memmem(buf, size, id, id_size) ? NULL :
	       "its build id is not that of the running kernel";
}

static const char *check_file(int fd, const char *notes)
{
	const char *problem = "it is not an ELF file; give an uncompressed kernel with its symbols";
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (elf_kind(elf) == ELF_K_ELF)
		problem = notes ? check_build_id(elf, notes) : NULL;
	elf_end(elf);
	return problem;
}
#else
static const char *check_file(int fd, const char *notes)
{
	return "this build lacks libdw; install it and rebuild";
}
#endif

int vmlinux_refuse(const char *path, const char *problem)
{
	diag_error("cannot use --vmlinux %s: %s", path, problem);
	return -EINVAL;
}

int vmlinux_open(const char *path, const char *notes)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	const char *problem = fd < 0 ? strerror(errno) : check_file(fd, notes);

	if (!problem)
		return fd;
	if (fd >= 0)
		close(fd);
	return vmlinux_refuse(path, problem);
}
