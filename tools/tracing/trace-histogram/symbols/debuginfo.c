// SPDX-License-Identifier: GPL-2.0
/* Finding a separate debug file. One that does not match its program is never used. */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "symbols/elf.h"
#include "symbols/file.h"

#define SYSTEM_DEBUG_DIR	"/usr/lib/debug"
#define MAX_BUILD_ID		64

struct wanted {
	const void *id;
	ssize_t id_size;
	char id_text[2 * MAX_BUILD_ID + 1];
	const char *link;
	GElf_Word crc;
	const char *folder;	/* of the program; not terminated */
	int folder_len;
	Elf *found;
	int fd;
};

#ifdef HAVE_ZLIB
#include <zlib.h>

static bool crc_matches(int fd, u32 wanted)
{
	uLong crc = crc32(0, NULL, 0);
	off_t position = 0;
	u8 buf[65536];
	ssize_t len;

	for (; (len = pread(fd, buf, sizeof(buf), position)) > 0; position += len)
		crc = crc32(crc, buf, len);
	return crc == wanted;
}
#else
static bool crc_matches(int fd, u32 wanted)
{
	return false;
}
#endif

static bool is_wanted(const struct wanted *wanted, Elf *elf, int fd)
{
	GElf_Shdr header;
	const void *id;

	/* A link may have the name of the program itself. */
	if (!elf_has_dwarf(elf) &&
	    (!elf_section(elf, ".symtab", &header) || elf_section(elf, ".text", &header)))
		return false;
	if (wanted->id_size <= 0)
		return crc_matches(fd, wanted->crc);
	return dwelf_elf_gnu_build_id(elf, &id) == wanted->id_size &&
	       !memcmp(id, wanted->id, wanted->id_size);
}

static __printf(2, 3) void try_path(struct wanted *wanted, const char *fmt, ...)
{
	char path[PATH_MAX];
	struct stat st;
	va_list args;
	Elf *elf;
	int fd;

	if (wanted->found)
		return;
	va_start(args, fmt);
	vsnprintf(path, sizeof(path), fmt, args);
	va_end(args);
	fd = open_regular(AT_FDCWD, path, 0, &st);
	if (fd < 0)
		return;
	elf = elf_open(fd);
	if (elf && is_wanted(wanted, elf, fd)) {
		wanted->found = elf;
		wanted->fd = fd;
		return;
	}
	elf_end(elf);
	close(fd);
}

static void try_debug_dir(struct wanted *w, const char *root, const char *dir)
{
	if (*w->id_text)
		try_path(w, "%s%s/.build-id/%.2s/%s.debug", root, dir, w->id_text, w->id_text + 2);
	if (!w->link)
		return;
	try_path(w, "%s%s%.*s/%s", root, dir, w->folder_len, w->folder, w->link);
	try_path(w, "%s%s/%s", root, dir, w->link);
}

static void try_root(struct wanted *w, const char *root)
{
	try_debug_dir(w, root, SYSTEM_DEBUG_DIR);
	if (!w->link)
		return;
	try_path(w, "%s%.*s/%s", root, w->folder_len, w->folder, w->link);
	try_path(w, "%s%.*s/.debug/%s", root, w->folder_len, w->folder, w->link);
}

Elf *debuginfo_find(Elf *elf, const struct debug_search *search, int *fd)
{
	const char *slash = strrchr(search->path, '/');
	struct wanted wanted = { .folder = search->path };
	char root[32];

	wanted.folder_len = slash ? slash - search->path : 0;
	wanted.link = dwelf_elf_gnu_debuglink(elf, &wanted.crc);
	wanted.id_size = dwelf_elf_gnu_build_id(elf, &wanted.id);
	for (ssize_t i = 0; i < min(wanted.id_size, MAX_BUILD_ID); i++)
		sprintf(wanted.id_text + 2 * i, "%02x", ((const u8 *)wanted.id)[i]);

	for (const char *const *dir = search->dirs; dir && *dir; dir++)
		try_debug_dir(&wanted, "", *dir);
	try_root(&wanted, "");
	if (search->pid) {
		snprintf(root, sizeof(root), "/proc/%d/root", live_thread(search->pid));
		try_root(&wanted, root);
	}
	*fd = wanted.fd;
	return wanted.found;
}
