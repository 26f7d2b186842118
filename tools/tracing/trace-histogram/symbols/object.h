/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an ELF file and its debug file say about their code. This is all that
 * the rest of symbols/ sees of elfutils. Addresses are the file's own.
 */
#ifndef SYMBOLS_OBJECT_H
#define SYMBOLS_OBJECT_H

#include "base/arena.h"
#include "base/span.h"
#include "symbols/registers.h"

#define MAX_INLINE_DEPTH	64

struct object;
struct unwind_rule;

/* Where to look for a debug file, and what to read of it. */
struct debug_search {
	const char *path;	/* of the file itself */
	int pid;		/* whose root to look in as well, or 0 */
	const char *const *dirs;	/* beside /usr/lib/debug; NULL, or ends with NULL */
	bool lines;
	bool symbols_only;	/* this and the next: as in struct symbols_opts */
	bool no_inlines;
	bool versions;		/* keep the "@@GLIBC_2.34" of a name, as perf does */
	const char *root;	/* to look in as well if @pid is 0, or NULL */
	const char *cached;	/* a path to try first, or NULL */
};

struct symbol {
	u64 start;
	u64 size;
	const char *name;	/* as in the file */
	bool unsized;		/* an assembler's label: the size is only a bound */
};

/* One level of inlining. */
struct line_place {
	const char *function;	/* as in the file; NULL for the real function */
	const char *file;	/* or NULL */
	u32 line;
};

/* These read all that they need, and keep no descriptor. NULL comes with a @problem. */
struct object *object_from_file(int fd, const struct debug_search *search, const char **problem);
struct object *object_from_vdso(const struct debug_search *search, const char **problem);
/* Takes NULL. */
void object_free(struct object *object);

/* Why this build reads no objects, or NULL. */
const char *object_support_lacks(void);

/* The build id of an object, or of the file at @fd; see host/buildid.h. */
const char *object_id(const struct object *object);
const char *object_file_id(int fd);
/* The address of any symbol, even one that is no function. Slow. */
bool object_label(const struct object *object, const char *name, u64 *address);

bool object_has_lines(const struct object *object);

/* The address of the byte at @offset in the file. */
bool object_address(const struct object *object, u64 offset, u64 *address);
const struct symbol *object_symbol(const struct object *object, u64 address);
/* The same with no name, by the unwind tables: for a function that has no symbol. */
const struct symbol *object_extent(struct object *object, u64 address);
/* The function of that name; of several, the only one that has @room before the next. */
const struct symbol *object_symbol_named(struct object *object, const char *name, u64 room);

/* Each name of each function, with its @offset in the file. An @ifunc only chooses the real one. */
typedef void (*entry_visitor)(struct span name, u64 offset, bool ifunc, void *data);
void object_list_entries(const struct object *object, entry_visitor visit, void *data);

/*
 * Fill @places, innermost first, with the functions inlined at @address and
 * last the real one. Returns their number: from 1 to MAX_INLINE_DEPTH.
 */
u32 object_lines(struct object *object, u64 address, struct line_place *places);

/* How to get from @address to its caller; NULL if the file does not say. */
const struct unwind_rule *object_rule(struct object *object, u64 address, struct arena *arena);
/* Does the rule undo a signal's frame, so that no call lies before the next address? */
bool rule_is_signal(const struct unwind_rule *rule);
enum unwind_step rule_apply(const struct unwind_rule *rule, struct registers *regs);

#endif /* SYMBOLS_OBJECT_H */
