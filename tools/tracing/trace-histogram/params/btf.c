// SPDX-License-Identifier: GPL-2.0
#include <bpf/libbpf.h>
#include <bpf/btf.h>
#include <errno.h>

#include "base/hash.h"
#include "params/btf.h"

#define MAX_NESTING	32

/* The BTF of vmlinux, or of one module. */
struct unit {
	struct unit *next;
	char *name;
	struct btf *btf;		/* NULL for a module that has none */
	struct hash_table functions;	/* of struct btf_type; filled on first use */
};

struct kernel_btf {
	char *dir;
	struct unit *units;
	struct unit *vmlinux;
};

struct name_key {
	const struct btf *btf;
	const char *name;
};

static struct unit *unit_get(struct kernel_btf *kb, const char *name)
{
	struct unit *unit;
	char *path;

	for (unit = kb->units; unit; unit = unit->next) {
		if (!strcmp(unit->name, name))
			return unit;
	}
	unit = xcalloc(1, sizeof(*unit));
	unit->name = xstrdup(name);
	unit->next = kb->units;
	kb->units = unit;
	path = xasprintf("%s/%s", kb->dir, name);
	unit->btf = btf__parse_split(path, kb->vmlinux ? kb->vmlinux->btf : NULL);
	free(path);
	if (libbpf_get_error(unit->btf))
		unit->btf = NULL;
	return unit;
}

struct kernel_btf *kernel_btf_open(const char *dir, const char **why)
{
	struct kernel_btf *kb = xcalloc(1, sizeof(*kb));

	libbpf_set_print(NULL);
	kb->dir = xstrdup(dir);
	kb->vmlinux = unit_get(kb, "vmlinux");
	if (kb->vmlinux->btf)
		return kb;
	*why = errno == ENOENT ? "the kernel has no BTF (CONFIG_DEBUG_INFO_BTF)" :
				 "libbpf cannot read the kernel's BTF";
	kernel_btf_close(kb);
	return NULL;
}

void kernel_btf_close(struct kernel_btf *kb)
{
	if (!kb)
		return;
	for (struct unit *unit = kb->units, *next; unit; unit = next) {
		next = unit->next;
		hash_release(&unit->functions);
		btf__free(unit->btf);
		free(unit->name);
		free(unit);
	}
	free(kb->dir);
	free(kb);
}

static bool has_name(const void *item, const void *data)
{
	const struct btf_type *type = item;
	const struct name_key *key = data;

	return !strcmp(btf__name_by_offset(key->btf, type->name_off), key->name);
}

static void unit_index(struct unit *unit)
{
	const struct btf *base = btf__base_btf(unit->btf);
	u32 end = btf__type_cnt(unit->btf);

	for (u32 id = base ? btf__type_cnt(base) : 1; id < end; id++) {
		const struct btf_type *type = btf__type_by_id(unit->btf, id);
		const char *name;

		if (!btf_is_func(type))
			continue;
		name = btf__name_by_offset(unit->btf, type->name_off);
		if (name)
			hash_add(&unit->functions, hash_bytes(name, strlen(name)), (void *)type);
	}
}

static struct value_type describe(const struct btf *btf, u32 id)
{
	const struct btf_type *type = btf__type_by_id(btf, id);
	struct value_type value = {};

	for (int i = 0; type && (btf_is_mod(type) || btf_is_typedef(type)); i++) {
		if (btf_is_typedef(type) && !value.alias)
			value.alias = btf__name_by_offset(btf, type->name_off);
		type = i < MAX_NESTING ? btf__type_by_id(btf, type->type) : NULL;
	}
	if (!type)
		return value;
	if (btf_is_ptr(type))
		return (struct value_type){ VALUE_POINTER, sizeof(long) };
	if (btf_is_int(type))
		value.kind = btf_int_encoding(type) & BTF_INT_SIGNED ?
			VALUE_SIGNED : VALUE_UNSIGNED;
	else if (btf_is_any_enum(type))
		value.kind = btf_kflag(type) ? VALUE_SIGNED : VALUE_UNSIGNED;
	else if (btf_is_composite(type))
		value.kind = VALUE_AGGREGATE;
	else
		return value;
	value.size = type->size;
	return value;
}

bool kernel_btf_params(struct kernel_btf *kb, const char *function, const char *module,
		       struct fetch *fetch)
{
	struct unit *unit = module ? unit_get(kb, module) : kb->vmlinux;
	struct name_key key = { unit->btf, function };
	const struct btf_type *func, *proto;
	struct value_type type;

	if (!unit->btf)
		return false;
	if (!unit->functions.nr)
		unit_index(unit);
	func = hash_find(&unit->functions, hash_bytes(function, strlen(function)), has_name, &key);
	proto = func ? btf__type_by_id(unit->btf, func->type) : NULL;
	if (!proto || !btf_is_func_proto(proto))
		return false;

	type = describe(unit->btf, proto->type);
	fetch_begin_call(fetch, &type);
	for (int i = 0; i < btf_vlen(proto); i++) {
		const struct btf_param *param = &btf_params(proto)[i];

		/* The "..." of a variadic function. */
		if (!param->type)
			break;
		type = describe(unit->btf, param->type);
		fetch_add_next(fetch, btf__name_by_offset(unit->btf, param->name_off), &type);
	}
	return true;
}

static long member_offset(const struct btf *btf, int id, const char *name, int depth)
{
	const struct btf_type *type = btf__type_by_id(btf, btf__resolve_type(btf, id));

	if (!type || !btf_is_composite(type) || depth == MAX_NESTING)
		return -1;
	for (int i = 0; i < btf_vlen(type); i++) {
		const struct btf_member *member = &btf_members(type)[i];
		const char *found = btf__name_by_offset(btf, member->name_off);
		long inner = -1;

		if (found && !*found)
			inner = member_offset(btf, member->type, name, depth + 1);
		else if (found && !strcmp(found, name))
			inner = 0;
		if (inner >= 0)
			return btf_member_bit_offset(type, i) / 8 + inner;
	}
	return -1;
}

long kernel_btf_offset(struct kernel_btf *kb, const char *type, const char *member)
{
	int id = btf__find_by_name_kind(kb->vmlinux->btf, type, BTF_KIND_STRUCT);

	return id < 0 ? -1 : member_offset(kb->vmlinux->btf, id, member, 0);
}
