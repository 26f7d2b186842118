// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "base/intern.h"
#include "host/names.h"
#include "params/fetch.h"

#define WORD		sizeof(long)
#define MAX_NAME	32	/* of a kprobe's argument */

#ifdef __x86_64__
#define ARG_REGISTERS	6
#define LARGE_ON_STACK	true
#else
#define ARG_REGISTERS	8
#define LARGE_ON_STACK	false	/* a large aggregate is passed by its address */
#endif

/* C has no type for a set of bits or for an address in an integer, so go by the names. */
static bool reads_best_in_hex(const char *name, const struct value_type *type)
{
	static const char *const aliases[] = {
		"gfp_t", "fmode_t", "umode_t", "dev_t", "blk_opf_t", "__poll_t", "vm_fault_t",
		"phys_addr_t", "dma_addr_t", "uintptr_t",
	};

	if (type->alias && span_ends(span_of(type->alias), "flags_t"))
		return true;
	for (size_t i = 0; type->alias && i < ARRAY_SIZE(aliases); i++) {
		if (!strcmp(type->alias, aliases[i]))
			return true;
	}
	return name_suggests_hex(name);
}

static char type_letter(const char *name, const struct value_type *type)
{
	if (type->kind == VALUE_POINTER || type->kind == VALUE_AGGREGATE ||
	    reads_best_in_hex(name, type))
		return 'x';
	return type->kind == VALUE_SIGNED ? 's' : 'u';
}

static bool fits_register(const struct value_type *type)
{
	return type->kind != VALUE_UNKNOWN && type->size && type->size <= WORD &&
	       !(type->size & (type->size - 1));
}

/* The name comes from debug data and goes into a tracefs command, so check it. */
static bool is_field_name(const char *name)
{
	return name && *name && !is_digit(*name) && strlen(name) <= MAX_NAME &&
	       span_all(span_of(name), is_word);
}

static void fetch_append(struct fetch *fetch, const char *name, const char *where, const char *type)
{
	size_t room = sizeof(fetch->text) - fetch->len;
	size_t len = room;

	if (where && type && is_field_name(name))
		len = snprintf(fetch->text + fetch->len, room, " %s=%s:%s", name, where, type);
	if (len < room)
		fetch->len += len;
	else
		fetch->missing++;
	fetch->text[fetch->len] = '\0';
}

void fetch_add(struct fetch *fetch, const char *name, const struct value_type *type,
	       const char *where)
{
	fetch_append(fetch, name, where, !name || !fits_register(type) ? NULL :
		     intern_printf("%c%llu", type_letter(name, type), type->size * 8));
}

void fetch_add_string(struct fetch *fetch, const char *name, const char *where)
{
	fetch_append(fetch, name, where, "string");
}

const char *fetch_place(const struct fetch *fetch, const char *name)
{
	const char *key = intern_printf(" %s=", name), *found = strstr(fetch->text, key);

	return found ? intern_span(span_between(found + strlen(key), strchr(found, ':'))) : NULL;
}

void fetch_begin_call(struct fetch *fetch, const struct value_type *result)
{
	/* The address for a large result comes as a hidden first argument. */
	fetch->slot = LARGE_ON_STACK && result->size > 2 * WORD;
}

void fetch_add_next(struct fetch *fetch, const char *name, const struct value_type *type)
{
	unsigned int words = (type->size + WORD - 1) / WORD;
	char where[16];

	if (words > 2 && !LARGE_ON_STACK)
		words = 1;
	/* Once an argument goes on the stack while registers remain, $argN no longer matches. */
	if (type->kind == VALUE_UNKNOWN || words > 2 ||
	    (words == 2 && fetch->slot == ARG_REGISTERS - 1))
		fetch->lost = true;
	snprintf(where, sizeof(where), "$arg%u", fetch->slot + 1);
	fetch_add(fetch, name, type, fetch->lost ? NULL : where);
	fetch->slot += words;
}
