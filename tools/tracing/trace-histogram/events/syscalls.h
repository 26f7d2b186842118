/* SPDX-License-Identifier: GPL-2.0 */
/* The system calls of this architecture. */
#ifndef EVENTS_SYSCALLS_H
#define EVENTS_SYSCALLS_H

#include "events/values.h"

#define MAX_SYSCALL_ARGS	6
/* Every architecture but MIPS numbers its calls below this. */
#define MAX_SYSCALLS		1024

struct signature {
	const char *name;
	const char *args;
};

extern const struct signature signatures[];
extern const size_t nr_signatures;

/* The calls that need special handling. */
enum syscall_role {
	ROLE_NONE,
	ROLE_OPEN,		/* returns a descriptor for its path */
	ROLE_DUP,		/* returns a copy of its first argument */
	ROLE_FCNTL,		/* may do so */
	ROLE_CLOSE,
	ROLE_CLOSE_RANGE,
	ROLE_EXIT,		/* never returns */
	ROLE_EXEC,		/* returns as execve, whichever it was */
	ROLE_SIGRETURN,		/* returns as number -1 */
};

struct syscall_arg {
	const char *name;
	size_t name_len;
	const struct arg_type *type;
};

struct syscall {
	const char *name;
	long number;
	enum syscall_role role;
	bool returns_address;
	bool nameless;
	unsigned int nr_args;
	/* A bit for each argument that is a path, a descriptor, or copied: see copies.h. */
	u8 paths;
	u8 fds;
	u8 copied;
	u8 peers;		/* and for a socket address that comes with the return */
	struct syscall_arg args[MAX_SYSCALL_ARGS];
};

/* Never NULL: a call that has no name is "syscall_N", with six arguments in hex. */
const struct syscall *syscall_get(long number);
/* Its name, or NULL. */
const char *syscall_name(long number);
bool syscall_is_known(const char *name);
/* Name a number that has no name yet. @args are as in a signature, or NULL. */
void syscall_define(long number, const char *name, const char *args);
/* The placeholder for all calls of 32-bit programs, which are numbered differently. */
const struct syscall *syscall_compat(void);

/* How many of @args mean something: open() takes a mode only to create a file. */
unsigned int syscall_args_used(const struct syscall *call, const u64 *args);
/* Do the flags in @args allow an empty path? */
bool syscall_takes_empty_path(const struct syscall *call, const u64 *args);
/* Has the call, if it succeeds, made a copy of the descriptor in args[0]? */
bool syscall_duplicates(const struct syscall *call, const u64 *args);

/* Fill in the arguments of @call from a signature's. False if one is malformed. */
bool syscall_parse_args(struct syscall *call, const char *args);

#endif /* EVENTS_SYSCALLS_H */
