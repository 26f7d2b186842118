// SPDX-License-Identifier: GPL-2.0
/* The kernel's headers give the values: the C library hides or changes some. */
#include <asm/ioctls.h>
#include <linux/eventpoll.h>
#include <linux/fcntl.h>
#include <linux/fs.h>
#include <linux/futex.h>
#include <linux/mman.h>
#include <linux/prctl.h>
#include <linux/random.h>
#include <linux/sched.h>
#include <linux/stat.h>
#include <linux/wait.h>
#include <netinet/in.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "events/values.h"

/* A flag, one value of a field, and one value of the whole. Rows with more bits go first. */
#define FLAG(prefix, name)		{ #name, prefix##name, prefix##name }
#define FIELD(prefix, name, mask)	{ #name, prefix##name, mask }
#define VALUE(prefix, name)		{ #name, (u64)prefix##name, ~0ULL }

static const struct constant open_flags[] = {
	VALUE(O_, RDONLY), FIELD(O_, WRONLY, O_ACCMODE), FIELD(O_, RDWR, O_ACCMODE),
	FLAG(O_, CREAT), FLAG(O_, EXCL), FLAG(O_, NOCTTY), FLAG(O_, TRUNC), FLAG(O_, APPEND),
	FLAG(O_, NONBLOCK), FLAG(O_, SYNC), FLAG(O_, DSYNC), FLAG(F, ASYNC), FLAG(O_, DIRECT),
	FLAG(O_, LARGEFILE), FLAG(O_, NOFOLLOW), FLAG(O_, NOATIME), FLAG(O_, CLOEXEC),
	FLAG(O_, PATH), FLAG(O_, TMPFILE), FLAG(O_, DIRECTORY), {}
};

static const struct constant fd_flags[] = {
	FLAG(O_, NONBLOCK), FLAG(O_, DIRECT), FLAG(O_, CLOEXEC), {}
};

static const struct constant directories[] = { VALUE(AT_FD, CWD), {} };

static const struct constant at_flags[] = {
	FLAG(AT_, SYMLINK_NOFOLLOW), FLAG(AT_, REMOVEDIR), FLAG(AT_, SYMLINK_FOLLOW),
	FLAG(AT_, NO_AUTOMOUNT), FLAG(AT_, EMPTY_PATH), FLAG(AT_, STATX_FORCE_SYNC),
	FLAG(AT_, STATX_DONT_SYNC), FLAG(AT_, RECURSIVE), {}
};

static const struct constant access_flags[] = {
	FLAG(AT_, SYMLINK_NOFOLLOW), FLAG(AT_, EACCESS), FLAG(AT_, EMPTY_PATH), {}
};

static const struct constant access_modes[] = {
	VALUE(, F_OK), FLAG(, R_OK), FLAG(, W_OK), FLAG(, X_OK), {}
};

static const struct constant rename_flags[] = {
	FLAG(RENAME_, NOREPLACE), FLAG(RENAME_, EXCHANGE), FLAG(RENAME_, WHITEOUT), {}
};

static const struct constant whences[] = {
	VALUE(SEEK_, SET), VALUE(SEEK_, CUR), VALUE(SEEK_, END), VALUE(SEEK_, DATA),
	VALUE(SEEK_, HOLE), {}
};

static const struct constant fcntl_commands[] = {
	VALUE(F_, DUPFD), VALUE(F_, GETFD), VALUE(F_, SETFD), VALUE(F_, GETFL), VALUE(F_, SETFL),
	VALUE(F_, GETLK), VALUE(F_, SETLK), VALUE(F_, SETLKW), VALUE(F_, SETOWN),
	VALUE(F_, GETOWN), VALUE(F_, SETSIG), VALUE(F_, GETSIG), VALUE(F_, OFD_GETLK),
	VALUE(F_, OFD_SETLK), VALUE(F_, OFD_SETLKW), VALUE(F_, SETLEASE), VALUE(F_, GETLEASE),
	VALUE(F_, NOTIFY), VALUE(F_, DUPFD_CLOEXEC), VALUE(F_, SETPIPE_SZ), VALUE(F_, GETPIPE_SZ),
	VALUE(F_, ADD_SEALS), VALUE(F_, GET_SEALS), {}
};

static const struct constant flock_commands[] = {
	FLAG(LOCK_, SH), FLAG(LOCK_, EX), FLAG(LOCK_, UN), FLAG(LOCK_, NB), {}
};

static const struct constant ioctl_commands[] = {
	VALUE(, TCGETS), VALUE(, TCSETS), VALUE(, TCSETSW), VALUE(, TCSETSF), VALUE(, TCFLSH),
	VALUE(, TIOCSCTTY), VALUE(, TIOCGPGRP), VALUE(, TIOCSPGRP), VALUE(, TIOCGWINSZ),
	VALUE(, TIOCSWINSZ), VALUE(, TIOCGPTN), VALUE(, TIOCSPTLCK), VALUE(, FIONREAD),
	VALUE(, FIONBIO), VALUE(, FIOCLEX), VALUE(, FIONCLEX), VALUE(, FICLONE), {}
};

static const struct constant mount_flags[] = {
	FLAG(MS_, RDONLY), FLAG(MS_, NOSUID), FLAG(MS_, NODEV), FLAG(MS_, NOEXEC),
	FLAG(MS_, SYNCHRONOUS), FLAG(MS_, REMOUNT), FLAG(MS_, NOATIME), FLAG(MS_, BIND),
	FLAG(MS_, MOVE), FLAG(MS_, REC), FLAG(MS_, SILENT), FLAG(MS_, PRIVATE), FLAG(MS_, SLAVE),
	FLAG(MS_, SHARED), FLAG(MS_, RELATIME), {}
};

static const struct constant protections[] = {
	VALUE(PROT_, NONE), FLAG(PROT_, READ), FLAG(PROT_, WRITE), FLAG(PROT_, EXEC),
	FLAG(PROT_, GROWSDOWN), FLAG(PROT_, GROWSUP), {}
};

static const struct constant map_flags[] = {
	FIELD(MAP_, SHARED, MAP_TYPE), FIELD(MAP_, PRIVATE, MAP_TYPE),
	FIELD(MAP_, SHARED_VALIDATE, MAP_TYPE), FLAG(MAP_, FIXED), FLAG(MAP_, ANONYMOUS),
	FLAG(MAP_, GROWSDOWN), FLAG(MAP_, DENYWRITE), FLAG(MAP_, EXECUTABLE), FLAG(MAP_, LOCKED),
	FLAG(MAP_, NORESERVE), FLAG(MAP_, POPULATE), FLAG(MAP_, NONBLOCK), FLAG(MAP_, STACK),
	FLAG(MAP_, HUGETLB), FLAG(MAP_, FIXED_NOREPLACE), {}
};

static const struct constant remap_flags[] = {
	FLAG(MREMAP_, MAYMOVE), FLAG(MREMAP_, FIXED), FLAG(MREMAP_, DONTUNMAP), {}
};

static const struct constant msync_flags[] = {
	FLAG(MS_, ASYNC), FLAG(MS_, INVALIDATE), FLAG(MS_, SYNC), {}
};

static const struct constant advice[] = {
	VALUE(MADV_, NORMAL), VALUE(MADV_, RANDOM), VALUE(MADV_, SEQUENTIAL),
	VALUE(MADV_, WILLNEED), VALUE(MADV_, DONTNEED), VALUE(MADV_, FREE), VALUE(MADV_, REMOVE),
	VALUE(MADV_, DONTFORK), VALUE(MADV_, DOFORK), VALUE(MADV_, MERGEABLE),
	VALUE(MADV_, HUGEPAGE), VALUE(MADV_, NOHUGEPAGE), VALUE(MADV_, DONTDUMP),
	VALUE(MADV_, DODUMP), VALUE(MADV_, WIPEONFORK), VALUE(MADV_, COLD),
	VALUE(MADV_, PAGEOUT), {}
};

#define SIGNAL(name)	VALUE(, SIG##name)

static const struct constant signals[] = {
	SIGNAL(HUP), SIGNAL(INT), SIGNAL(QUIT), SIGNAL(ILL), SIGNAL(TRAP), SIGNAL(ABRT),
	SIGNAL(BUS), SIGNAL(FPE), SIGNAL(KILL), SIGNAL(USR1), SIGNAL(SEGV), SIGNAL(USR2),
	SIGNAL(PIPE), SIGNAL(ALRM), SIGNAL(TERM), SIGNAL(CHLD), SIGNAL(CONT), SIGNAL(STOP),
	SIGNAL(TSTP), SIGNAL(TTIN), SIGNAL(TTOU), SIGNAL(URG), SIGNAL(XCPU), SIGNAL(XFSZ),
	SIGNAL(VTALRM), SIGNAL(PROF), SIGNAL(WINCH), SIGNAL(IO), SIGNAL(PWR), SIGNAL(SYS), {}
};

static const struct constant mask_changes[] = {
	VALUE(SIG_, BLOCK), VALUE(SIG_, UNBLOCK), VALUE(SIG_, SETMASK), {}
};

static const struct constant clone_flags[] = {
	FLAG(CLONE_, VM), FLAG(CLONE_, FS), FLAG(CLONE_, FILES), FLAG(CLONE_, SIGHAND),
	FLAG(CLONE_, PIDFD), FLAG(CLONE_, PTRACE), FLAG(CLONE_, VFORK), FLAG(CLONE_, PARENT),
	FLAG(CLONE_, THREAD), FLAG(CLONE_, NEWNS), FLAG(CLONE_, SYSVSEM), FLAG(CLONE_, SETTLS),
	FLAG(CLONE_, PARENT_SETTID), FLAG(CLONE_, CHILD_CLEARTID), FLAG(CLONE_, UNTRACED),
	FLAG(CLONE_, CHILD_SETTID), FLAG(CLONE_, NEWCGROUP), FLAG(CLONE_, NEWUTS),
	FLAG(CLONE_, NEWIPC), FLAG(CLONE_, NEWUSER), FLAG(CLONE_, NEWPID), FLAG(CLONE_, NEWNET),
	FLAG(CLONE_, IO), FIELD(, SIGCHLD, CSIGNAL), {}
};

static const struct constant wait_options[] = {
	FLAG(W, NOHANG), FLAG(W, UNTRACED), FLAG(W, EXITED), FLAG(W, CONTINUED), FLAG(W, NOWAIT),
	FLAG(__W, NOTHREAD), FLAG(__W, ALL), FLAG(__W, CLONE), {}
};

#define FUTEX_OPERATION(name)	FIELD(FUTEX_, name, (u32)FUTEX_CMD_MASK)

static const struct constant futex_operations[] = {
	FUTEX_OPERATION(WAIT), FUTEX_OPERATION(WAKE), FUTEX_OPERATION(REQUEUE),
	FUTEX_OPERATION(CMP_REQUEUE), FUTEX_OPERATION(WAKE_OP), FUTEX_OPERATION(LOCK_PI),
	FUTEX_OPERATION(UNLOCK_PI), FUTEX_OPERATION(TRYLOCK_PI), FUTEX_OPERATION(WAIT_BITSET),
	FUTEX_OPERATION(WAKE_BITSET), FUTEX_OPERATION(WAIT_REQUEUE_PI),
	FUTEX_OPERATION(CMP_REQUEUE_PI), FLAG(FUTEX_, PRIVATE_FLAG),
	FLAG(FUTEX_, CLOCK_REALTIME), {}
};

static const struct constant prctl_options[] = {
	VALUE(PR_, SET_PDEATHSIG), VALUE(PR_, GET_DUMPABLE), VALUE(PR_, SET_DUMPABLE),
	VALUE(PR_, SET_KEEPCAPS), VALUE(PR_, SET_NAME), VALUE(PR_, GET_NAME),
	VALUE(PR_, SET_SECCOMP), VALUE(PR_, CAPBSET_READ), VALUE(PR_, CAPBSET_DROP),
	VALUE(PR_, SET_TIMERSLACK), VALUE(PR_, SET_MM), VALUE(PR_, SET_CHILD_SUBREAPER),
	VALUE(PR_, SET_NO_NEW_PRIVS), VALUE(PR_, CAP_AMBIENT), {}
};

static const struct constant resources[] = {
	VALUE(RLIMIT_, CPU), VALUE(RLIMIT_, FSIZE), VALUE(RLIMIT_, DATA), VALUE(RLIMIT_, STACK),
	VALUE(RLIMIT_, CORE), VALUE(RLIMIT_, RSS), VALUE(RLIMIT_, NPROC), VALUE(RLIMIT_, NOFILE),
	VALUE(RLIMIT_, MEMLOCK), VALUE(RLIMIT_, AS), VALUE(RLIMIT_, LOCKS),
	VALUE(RLIMIT_, SIGPENDING), VALUE(RLIMIT_, MSGQUEUE), VALUE(RLIMIT_, NICE),
	VALUE(RLIMIT_, RTPRIO), VALUE(RLIMIT_, RTTIME), {}
};

static const struct constant clocks[] = {
	VALUE(CLOCK_, REALTIME), VALUE(CLOCK_, MONOTONIC), VALUE(CLOCK_, PROCESS_CPUTIME_ID),
	VALUE(CLOCK_, THREAD_CPUTIME_ID), VALUE(CLOCK_, MONOTONIC_RAW),
	VALUE(CLOCK_, REALTIME_COARSE), VALUE(CLOCK_, MONOTONIC_COARSE), VALUE(CLOCK_, BOOTTIME),
	VALUE(CLOCK_, TAI), {}
};

static const struct constant random_flags[] = { FLAG(GRND_, NONBLOCK), FLAG(GRND_, RANDOM), {} };

static const struct constant epoll_operations[] = {
	VALUE(EPOLL_CTL_, ADD), VALUE(EPOLL_CTL_, DEL), VALUE(EPOLL_CTL_, MOD), {}
};

static const struct constant families[] = {
	VALUE(AF_, UNSPEC), VALUE(AF_, UNIX), VALUE(AF_, INET), VALUE(AF_, INET6),
	VALUE(AF_, NETLINK), VALUE(AF_, PACKET), VALUE(AF_, CAN), VALUE(AF_, BLUETOOTH),
	VALUE(AF_, ALG), VALUE(AF_, VSOCK), VALUE(AF_, XDP), {}
};

#define SOCKET_TYPE(name)	FIELD(SOCK_, name, 0xf)

static const struct constant socket_types[] = {
	SOCKET_TYPE(STREAM), SOCKET_TYPE(DGRAM), SOCKET_TYPE(RAW), SOCKET_TYPE(SEQPACKET),
	FLAG(SOCK_, CLOEXEC), FLAG(SOCK_, NONBLOCK), {}
};

static const struct constant socket_levels[] = {
	VALUE(SOL_, SOCKET), VALUE(IPPROTO_, IP), VALUE(IPPROTO_, TCP), VALUE(IPPROTO_, UDP),
	VALUE(IPPROTO_, IPV6), VALUE(SOL_, NETLINK), {}
};

static const struct constant message_flags[] = {
	FLAG(MSG_, OOB), FLAG(MSG_, PEEK), FLAG(MSG_, DONTROUTE), FLAG(MSG_, TRUNC),
	FLAG(MSG_, DONTWAIT), FLAG(MSG_, EOR), FLAG(MSG_, WAITALL), FLAG(MSG_, CONFIRM),
	FLAG(MSG_, ERRQUEUE), FLAG(MSG_, NOSIGNAL), FLAG(MSG_, MORE), FLAG(MSG_, WAITFORONE),
	FLAG(MSG_, ZEROCOPY), FLAG(MSG_, FASTOPEN), FLAG(MSG_, CMSG_CLOEXEC), {}
};

static const struct constant shutdowns[] = {
	VALUE(SHUT_, RD), VALUE(SHUT_, WR), VALUE(SHUT_, RDWR), {}
};

static const struct arg_type types[] = {
	{ "ptr",	FORM_POINTER,	true },
	{ "path",	FORM_PATH,	true },
	{ "sockaddr",	FORM_SOCKADDR,	true },
	{ "peer",	FORM_PEER,	true },
	{ "argv",	FORM_ARGV,	true },
	{ "fd",		FORM_FD },
	{ "dir",	FORM_FD,	false, directories },
	{ "int",	FORM_SIGNED },
	{ "uint",	FORM_UNSIGNED },
	{ "long",	FORM_SIGNED,	true },
	{ "size",	FORM_UNSIGNED,	true },
	{ "bits",	FORM_HEX },
	{ "hex",	FORM_HEX,	true },
	{ "mode",	FORM_OCTAL },
	{ "access",	FORM_HEX,	false, access_modes },
	{ "accessat",	FORM_HEX,	false, access_flags },
	{ "advice",	FORM_SIGNED,	false, advice },
	{ "at",		FORM_HEX,	false, at_flags },
	{ "clock",	FORM_SIGNED,	false, clocks },
	{ "clone",	FORM_HEX,	true,  clone_flags },
	{ "epoll",	FORM_SIGNED,	false, epoll_operations },
	{ "family",	FORM_SIGNED,	false, families },
	{ "fcntl",	FORM_UNSIGNED,	false, fcntl_commands },
	{ "fdflags",	FORM_HEX,	false, fd_flags },
	{ "flock",	FORM_HEX,	false, flock_commands },
	{ "futex",	FORM_HEX,	false, futex_operations },
	{ "ioctl",	FORM_HEX,	false, ioctl_commands },
	{ "level",	FORM_SIGNED,	false, socket_levels },
	{ "map",	FORM_HEX,	false, map_flags },
	{ "mount",	FORM_HEX,	true,  mount_flags },
	{ "msg",	FORM_HEX,	false, message_flags },
	{ "msync",	FORM_HEX,	false, msync_flags },
	{ "open",	FORM_HEX,	false, open_flags },
	{ "prctl",	FORM_SIGNED,	false, prctl_options },
	{ "prot",	FORM_HEX,	true,  protections },
	{ "random",	FORM_HEX,	false, random_flags },
	{ "remap",	FORM_HEX,	true,  remap_flags },
	{ "rename",	FORM_HEX,	false, rename_flags },
	{ "rlimit",	FORM_UNSIGNED,	false, resources },
	{ "shutdown",	FORM_SIGNED,	false, shutdowns },
	{ "sigmask",	FORM_SIGNED,	false, mask_changes },
	{ "signal",	FORM_SIGNED,	false, signals },
	{ "socket",	FORM_HEX,	false, socket_types },
	{ "wait",	FORM_HEX,	false, wait_options },
	{ "whence",	FORM_UNSIGNED,	false, whences },
};

const struct arg_type *arg_type_find(struct span name)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (span_is(name, types[i].name))
			return &types[i];
	}
	return NULL;
}
