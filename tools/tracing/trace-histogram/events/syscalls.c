// SPDX-License-Identifier: GPL-2.0
#include <asm/unistd.h>
#include <linux/fcntl.h>

#include "base/intern.h"
#include "events/syscalls.h"

#define UNKNOWN_ARGS	"arg1:hex arg2:hex arg3:hex arg4:hex arg5:hex arg6:hex"

static const char *const names[] = {
#include "events/syscall-numbers.h"
};

/* The headers may be older than the kernel. New calls have one number on all architectures. */
#define FIRST_RECENT	451

static const char *const recent_names[] = {
	"cachestat", "fchmodat2", "map_shadow_stack", "futex_wake", "futex_wait", "futex_requeue",
	"statmount", "listmount", "lsm_get_self_attr", "lsm_set_self_attr", "lsm_list_modules",
	"mseal", "setxattrat", "getxattrat", "listxattrat", "removexattrat", "open_tree_attr",
	"file_getattr", "file_setattr", "listns", "rseq_slice_yield", "fchroot",
};

static const struct {
	const char *name;
	enum syscall_role role;
	bool returns_address;
} traits[] = {
	{ "open", ROLE_OPEN }, { "openat", ROLE_OPEN }, { "openat2", ROLE_OPEN },
	{ "creat", ROLE_OPEN },
	{ "dup", ROLE_DUP }, { "dup2", ROLE_DUP }, { "dup3", ROLE_DUP }, { "fcntl", ROLE_FCNTL },
	{ "close", ROLE_CLOSE }, { "close_range", ROLE_CLOSE_RANGE },
	{ "exit", ROLE_EXIT }, { "exit_group", ROLE_EXIT },
	{ "execve", ROLE_EXEC }, { "execveat", ROLE_EXEC }, { "rt_sigreturn", ROLE_SIGRETURN },
	{ "brk", ROLE_NONE, true }, { "mmap", ROLE_NONE, true }, { "mremap", ROLE_NONE, true },
	{ "shmat", ROLE_NONE, true }, { "map_shadow_stack", ROLE_NONE, true },
};

static struct syscall calls[MAX_SYSCALLS];

const char *syscall_name(long number)
{
	if ((size_t)number < ARRAY_SIZE(names) && names[number])
		return names[number];
	if ((size_t)number - FIRST_RECENT < ARRAY_SIZE(recent_names))
		return recent_names[number - FIRST_RECENT];
	return (size_t)number < MAX_SYSCALLS && !calls[number].nameless ? calls[number].name : NULL;
}

bool syscall_is_known(const char *name)
{
	for (long number = 0; number < MAX_SYSCALLS; number++) {
		if (!strcmp(name, syscall_name(number) ?: ""))
			return true;
	}
	return false;
}

bool syscall_parse_args(struct syscall *call, const char *args)
{
	struct span rest = span_of(args);

	for (; !span_empty(rest); span_eat_blanks(&rest)) {
		struct span word = span_token(&rest), name = span_take(&word, is_word);
		const struct arg_type *type;

		type = arg_type_find(span_eat(&word, ":") ? word : span_of("ptr"));
		if (!type || call->nr_args == MAX_SYSCALL_ARGS)
			return false;
		if (type->form == FORM_PATH)
			call->paths |= BIT(call->nr_args);
		if (type->form == FORM_SOCKADDR || type->form == FORM_ARGV)
			call->copied |= BIT(call->nr_args);
		if (type->form == FORM_PEER)
			call->peers |= BIT(call->nr_args);
		if (type->form == FORM_FD)
			call->fds |= BIT(call->nr_args);
		call->args[call->nr_args++] =
			(struct syscall_arg){ intern_span(name), span_len(name), type };
	}
	return true;
}

static int compare_signature(const void *name, const void *row)
{
	return strcmp(name, ((const struct signature *)row)->name);
}

/* Fill in calls[@number]. @args is used if the table of signatures lacks @name. */
static void describe(long number, const char *name, const char *args)
{
	const struct signature *row = bsearch(name, signatures, nr_signatures, sizeof(*row),
					      compare_signature);
	struct syscall *call = &calls[number];

	*call = (struct syscall){ .name = name, .number = number };
	syscall_parse_args(call, row ? row->args : args ?: UNKNOWN_ARGS);
	for (size_t i = 0; i < ARRAY_SIZE(traits); i++) {
		if (strcmp(name, traits[i].name))
			continue;
		call->role = traits[i].role;
		call->returns_address = traits[i].returns_address;
	}
}

void syscall_define(long number, const char *name, const char *args)
{
	if ((unsigned long)number < MAX_SYSCALLS && !syscall_name(number))
		describe(number, intern(name), args);
}

/* Invalid and 32-bit numbers each share one description, with the number as an argument. */
static const struct syscall *unnumbered(struct syscall *call, const char *name)
{
	if (!call->name) {
		*call = (struct syscall){ .name = name, .number = -1 };
		syscall_parse_args(call, "number:long arg1:hex arg2:hex arg3:hex arg4:hex arg5:hex");
	}
	return call;
}

const struct syscall *syscall_get(long number)
{
	static struct syscall invalid;

	if (unlikely((unsigned long)number >= MAX_SYSCALLS))
		return unnumbered(&invalid, "syscall");
	if (unlikely(!calls[number].name)) {
		const char *name = syscall_name(number);

		describe(number, name ?: intern_printf("syscall_%ld", number), NULL);
		calls[number].nameless = !name;
	}
	return &calls[number];
}

const struct syscall *syscall_compat(void)
{
	static struct syscall compat;

	return unnumbered(&compat, "compat_syscall");
}

/* The index of the first argument of the type called @name, or -1. */
static int find_arg(const struct syscall *call, const char *name)
{
	for (unsigned int i = 0; i < call->nr_args; i++) {
		if (!strcmp(call->args[i].type->name, name))
			return i;
	}
	return -1;
}

unsigned int syscall_args_used(const struct syscall *call, const u64 *args)
{
	unsigned int nr = call->nr_args;

	/* The flags of open() and openat() come just before the mode. */
	if (call->role == ROLE_OPEN && call->args[nr - 2].type->constants &&
	    !(args[nr - 2] & (O_CREAT | __O_TMPFILE)))
		return nr - 1;
	return nr;
}

bool syscall_takes_empty_path(const struct syscall *call, const u64 *args)
{
	int flags = max(find_arg(call, "at"), find_arg(call, "accessat"));

	return flags >= 0 && (args[flags] & AT_EMPTY_PATH);
}

bool syscall_duplicates(const struct syscall *call, const u64 *args)
{
	if (call->role == ROLE_FCNTL)
		return (u32)args[1] == F_DUPFD || (u32)args[1] == F_DUPFD_CLOEXEC;
	return call->role == ROLE_DUP;
}
