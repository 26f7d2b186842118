// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf.h"

Elf *elf_open(int fd)
{
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (elf && elf_kind(elf) == ELF_K_ELF)
		return elf;
	elf_end(elf);
	return NULL;
}

Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t strings;

	if (elf_getshdrstrndx(elf, &strings))
		return NULL;
	while ((section = elf_nextscn(elf, section))) {
		const char *found;

		if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
			continue;
		found = elf_strptr(elf, strings, header->sh_name);
		if (found && !strcmp(found, name))
			return section;
	}
	return NULL;
}

Elf_Data *elf_next_section(Elf *elf, Elf_Scn **section, u32 type, GElf_Shdr *header)
{
	while ((*section = elf_nextscn(elf, *section))) {
		Elf_Data *data;

		if (!gelf_getshdr(*section, header) || header->sh_type != type)
			continue;
		data = elf_getdata(*section, NULL);
		if (data && data->d_buf)
			return data;
	}
	return NULL;
}

bool elf_has_dwarf(Elf *elf)
{
	GElf_Shdr header;

	return elf_section(elf, ".debug_info", &header) ||
	       elf_section(elf, ".zdebug_info", &header);
}
