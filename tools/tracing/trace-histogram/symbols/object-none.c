// SPDX-License-Identifier: GPL-2.0
/* Without libdw no object is ever made, and frames are a file and an offset. */
#include "symbols/object.h"

const char *object_support_lacks(void)
{
	return "this build lacks libdw; install it and rebuild";
}

struct object *object_from_file(int fd, const struct debug_search *search, const char **problem)
{
	*problem = object_support_lacks();
	return NULL;
}

struct object *object_from_vdso(const struct debug_search *search, const char **problem)
{
	return object_from_file(-1, search, problem);
}

void object_free(struct object *object)
{
}

const char *object_id(const struct object *object)
{
	return NULL;
}

const char *object_file_id(int fd)
{
	return NULL;
}

bool object_label(const struct object *object, const char *name, u64 *address)
{
	return false;
}

bool object_has_lines(const struct object *object)
{
	return false;
}

bool object_address(const struct object *object, u64 offset, u64 *address)
{
	return false;
}

const struct symbol *object_symbol(const struct object *object, u64 address)
{
	return NULL;
}

const struct symbol *object_extent(struct object *object, u64 address)
{
	return NULL;
}

void object_list_entries(const struct object *object, entry_visitor visit, void *data)
{
}

const struct symbol *object_symbol_named(struct object *object, const char *name, u64 room)
{
	return NULL;
}

u32 object_lines(struct object *object, u64 address, struct line_place *places)
{
	*places = (struct line_place){};
	return 1;
}

const struct unwind_rule *object_rule(struct object *object, u64 address, struct arena *arena)
{
	return NULL;
}

bool rule_is_signal(const struct unwind_rule *rule)
{
	return false;
}

enum unwind_step rule_apply(const struct unwind_rule *rule, struct registers *regs)
{
	return STEP_STUCK;
}
