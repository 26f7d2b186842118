// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <unistd.h>

#include "base/signals.h"
#include "host/vmlinux.h"
#include "params/dwarf.h"
#include "params/location.h"

#define MAX_NESTING	256

#define for_each_child(child, parent) \
	for (int end = dwarf_child(parent, child); !end; end = dwarf_siblingof(child, child))

struct kernel_dwarf {
	int fd;
	Elf *elf;
	Dwarf *dwarf;
	u64 text_start;
	u64 text_end;
};

/* The search of one compilation unit for inlined copies. */
struct search {
	struct kernel_dwarf *kd;
	bool (*wanted)(const char *name, void *data);
	void (*found)(const struct inlined_copy *copy, void *data);
	void *data;
	bool any_wanted;
	Dwarf_Die *functions;	/* those that have code */
	size_t nr_functions;
	size_t max_functions;
};

static bool find_text(struct kernel_dwarf *kd)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Sym sym;

	do {
		section = elf_nextscn(kd->elf, section);
		if (!section || !gelf_getshdr(section, &header))
			return false;
	} while (header.sh_type != SHT_SYMTAB);

	for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &sym); i++) {
		const char *name = elf_strptr(kd->elf, header.sh_link, sym.st_name);

		if (name && !strcmp(name, "_stext"))
			kd->text_start = sym.st_value;
		else if (name && !strcmp(name, "_etext"))
			kd->text_end = sym.st_value;
	}
	return kd->text_start && kd->text_end > kd->text_start;
}

static const char *load(struct kernel_dwarf *kd)
{
	kd->elf = elf_begin(kd->fd, ELF_C_READ_MMAP, NULL);
	if (!find_text(kd))
		return "it is not an uncompressed kernel with its symbols";
	kd->dwarf = dwarf_begin_elf(kd->elf, DWARF_C_READ, NULL);
	return kd->dwarf ? NULL : "it has no DWARF (CONFIG_DEBUG_INFO)";
}

struct kernel_dwarf *kernel_dwarf_open(const char *vmlinux, const char *notes)
{
	int fd = vmlinux_open(vmlinux, notes);
	struct kernel_dwarf *kd;
	const char *problem;

	if (fd < 0)
		return NULL;
	kd = xcalloc(1, sizeof(*kd));
	kd->fd = fd;
	problem = load(kd);
	if (!problem)
		return kd;
	vmlinux_refuse(vmlinux, problem);
	kernel_dwarf_close(kd);
	return NULL;
}

void kernel_dwarf_close(struct kernel_dwarf *kd)
{
	if (!kd)
		return;
	dwarf_end(kd->dwarf);
	elf_end(kd->elf);
	close(kd->fd);
	free(kd);
}

static bool follow(Dwarf_Die *die, unsigned int name, Dwarf_Die *target)
{
	Dwarf_Attribute attr;

	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attr), target);
}

/* The declaration that @die is an instance of, or @die itself. */
static Dwarf_Die origin_of(Dwarf_Die *die)
{
	Dwarf_Die origin = *die;

	for (int i = 0; i < MAX_NESTING && dwarf_hasattr(&origin, DW_AT_abstract_origin); i++)
		follow(&origin, DW_AT_abstract_origin, &origin);
	return origin;
}

static struct value_type type_of(Dwarf_Die *variable)
{
	struct value_type value = {};
	Dwarf_Word encoding = 0;
	Dwarf_Attribute attr;
	Dwarf_Die type;

	if (!follow(variable, DW_AT_type, &type))
		return value;
	if (dwarf_tag(&type) == DW_TAG_const_type)
		follow(&type, DW_AT_type, &type);
	if (dwarf_tag(&type) == DW_TAG_typedef)
		value.alias = dwarf_diename(&type);
	if (dwarf_peel_type(&type, &type))
		return value;

	switch (dwarf_tag(&type)) {
	case DW_TAG_pointer_type:
		return (struct value_type){ VALUE_POINTER, sizeof(long) };
	case DW_TAG_base_type:
	case DW_TAG_enumeration_type:
		dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attr), &encoding);
		value.kind = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char ?
			     VALUE_SIGNED : VALUE_UNSIGNED;
		break;
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		value.kind = VALUE_AGGREGATE;
		break;
	}
	value.size = max(dwarf_bytesize(&type), 0);
	return value;
}

static void add_by_convention(Dwarf_Die *function, struct fetch *fetch)
{
	Dwarf_Die origin = origin_of(function), param;
	struct value_type type = type_of(&origin);

	fetch_begin_call(fetch, &type);
	for_each_child(&param, &origin) {
		if (dwarf_tag(&param) != DW_TAG_formal_parameter)
			continue;
		type = type_of(&param);
		fetch_add_next(fetch, dwarf_diename(&param), &type);
	}
}

static const char *locate(Dwarf_Die *instance, Dwarf_Die *declared, const struct place *place,
			  char *buf)
{
	Dwarf_Die param;

	for_each_child(&param, instance) {
		if (origin_of(&param).addr == declared->addr)
			return location_of(&param, place, buf);
	}
	return NULL;
}

/* An instance lists its parameters in any order, so go by the declaration. */
static void add_by_location(Dwarf_Die *instance, const struct place *place, struct fetch *fetch)
{
	Dwarf_Die origin = origin_of(instance), param;

	for_each_child(&param, &origin) {
		struct value_type type;
		char buf[MAX_LOCATION];

		if (dwarf_tag(&param) != DW_TAG_formal_parameter)
			continue;
		type = type_of(&param);
		fetch_add(fetch, dwarf_diename(&param), &type,
			  locate(instance, &param, place, buf));
	}
}

bool kernel_dwarf_params(struct kernel_dwarf *kd, u64 offset, bool clone, struct fetch *fetch)
{
	struct place place = { .pc = kd->text_start + offset };
	Dwarf_Die unit, function;

	if (place.pc >= kd->text_end || !dwarf_addrdie(kd->dwarf, place.pc, &unit))
		return false;
	for_each_child(&function, &unit) {
		if (dwarf_tag(&function) != DW_TAG_subprogram ||
		    dwarf_haspc(&function, place.pc) != 1)
			continue;
		if (clone)
			add_by_location(&function, &place, fetch);
		else
			add_by_convention(&function, fetch);
		return true;
	}
	return false;
}

static bool entry_of(Dwarf_Die *instance, Dwarf_Addr *pc)
{
	Dwarf_Addr base, end;

	return !dwarf_entrypc(instance, pc) || dwarf_ranges(instance, 0, &base, pc, &end) > 0;
}

static void report_copy(struct search *search, Dwarf_Die *instance, Dwarf_Die *function)
{
	struct kernel_dwarf *kd = search->kd;
	struct place place = { .function = function, .cfi = dwarf_getcfi(kd->dwarf) };
	struct inlined_copy copy = { .name = dwarf_diename(instance) };

	if (!entry_of(instance, &place.pc) || place.pc < kd->text_start || place.pc >= kd->text_end)
		return;
	copy.offset = place.pc - kd->text_start;
	add_by_location(instance, &place, &copy.fetch);
	search->found(&copy, search->data);
}

/* @caller is the name of the function, real or inlined, that @scope belongs to. */
static void search_scope(struct search *search, Dwarf_Die *scope, Dwarf_Die *function,
			 const char *caller, int depth)
{
	Dwarf_Die child;

	if (depth == MAX_NESTING)
		return;
	for_each_child(&child, scope) {
		int tag = dwarf_tag(&child);
		const char *name;

		if (tag == DW_TAG_lexical_block)
			search_scope(search, &child, function, caller, depth + 1);
		if (tag != DW_TAG_inlined_subroutine)
			continue;
		name = dwarf_diename(&child) ?: "";
		/*
		 * A function inlined into itself is its own .part, joined back in, and not a new
		 * call.
		 */
		if (strcmp(name, caller) && search->wanted(name, search->data))
			report_copy(search, &child, function);
		search_scope(search, &child, function, name, depth + 1);
	}
}

/* Most units inline nothing that is wanted, and their functions need not be entered. */
static void search_unit(struct search *search, Dwarf_Die *unit)
{
	Dwarf_Die die;

	search->any_wanted = false;
	search->nr_functions = 0;
	for_each_child(&die, unit) {
		if (dwarf_tag(&die) != DW_TAG_subprogram)
			continue;
		if (dwarf_hasattr(&die, DW_AT_inline)) {
			search->any_wanted |= search->wanted(dwarf_diename(&die) ?: "",
							     search->data);
		} else if (dwarf_haschildren(&die) > 0 && !dwarf_hasattr(&die, DW_AT_declaration)) {
			array_reserve(search->functions, search->max_functions,
				      search->nr_functions + 1);
			search->functions[search->nr_functions++] = die;
		}
	}
	for (size_t i = 0; search->any_wanted && i < search->nr_functions; i++) {
		Dwarf_Die *function = &search->functions[i];

		search_scope(search, function, function, dwarf_diename(function) ?: "", 0);
	}
}

int kernel_dwarf_inlined(struct kernel_dwarf *kd, bool (*wanted)(const char *name, void *data),
			 void (*found)(const struct inlined_copy *copy, void *data), void *data)
{
	struct search search = { .kd = kd, .wanted = wanted, .found = found, .data = data };
	Dwarf_CU *cu = NULL;
	Dwarf_Die unit;

	while (!signals_stop_requested() &&
	       !dwarf_get_units(kd->dwarf, cu, &cu, NULL, NULL, &unit, NULL))
		search_unit(&search, &unit);
	free(search.functions);
	return signals_stop_requested() ? -EINTR : 0;
}
