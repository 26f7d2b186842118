// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/diag.h"
#include "host/access.h"
#include "host/file.h"

static bool have_capability(unsigned int cap)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3] = {};

	return !syscall(SYS_capget, &header, data) &&
	       (data[CAP_TO_INDEX(cap)].effective & CAP_TO_MASK(cap));
}

bool kernel_is_locked_down(void)
{
	char *modes = read_text_file("/sys/kernel/security/lockdown");
	bool locked = modes && strstr(modes, "[confidentiality]");

	free(modes);
	return locked;
}

static bool explain_lockdown(const char *what)
{
	bool locked = kernel_is_locked_down();

	if (locked)
		diag_error("cannot %s: the kernel is in lockdown (confidentiality), which forbids tracing even to root; boot with lockdown=integrity or without lockdown",
			   what);
	return locked;
}

int access_explain_tracefs(const char *what, int err)
{
	/* Locked down from the boot on, the kernel leaves tracefs empty. */
	if (explain_lockdown(what))
		return err;
	if (err != -EACCES && err != -EPERM && err != -EROFS)
		diag_error("cannot %s: %s", what, strerror(-err));
	else if (err == -EROFS)
		diag_error("cannot %s: tracefs is mounted read-only; remount it with 'mount -o remount,rw', or run outside the container",
			   what);
	else if (geteuid())
		diag_error("cannot %s: %s; tracing needs root, so run this with sudo",
			   what, strerror(-err));
	else
		diag_error("cannot %s: %s, even as root; look for lockdown or a security module in the kernel's log, or run outside the container",
			   what, strerror(-err));
	return err;
}

int access_explain_perf(const char *what, int err)
{
	int paranoid = read_sysctl("kernel/perf_event_paranoid", -1);
	bool denied = err == -EACCES || err == -EPERM;
	struct rlimit files = {};

	if (denied && explain_lockdown(what))
		return err;
	if (denied && paranoid > -1 && !have_capability(CAP_SYS_ADMIN))
		diag_error("cannot %s: kernel.perf_event_paranoid is %d, and this process lacks CAP_SYS_ADMIN; run it as root with sudo, or 'sysctl kernel.perf_event_paranoid=-1'",
			   what, paranoid);
	else if (denied)
		diag_error("cannot %s: %s; a seccomp filter, a security module or a user namespace forbids perf_event_open(), so run as root outside the container",
			   what, strerror(-err));
	else if (err == -ENOSYS)
		diag_error("cannot %s: this kernel lacks CONFIG_PERF_EVENTS, or a sandbox hides perf_event_open()",
			   what);
	else if (err == -EMFILE && !getrlimit(RLIMIT_NOFILE, &files))
		diag_error("cannot %s: %llu open files are not enough, as perf needs one for each event and CPU, and without root for each thread; raise 'ulimit -Hn', or trace less",
			   what, (u64)files.rlim_cur);
	else
		diag_error("cannot %s: %s", what, strerror(-err));
	return err;
}

int access_explain_kallsyms(void)
{
	int level = read_sysctl("kernel/kptr_restrict", 0);

	if (level >= 2)
		diag_error("kernel.kptr_restrict is %d, which hides kernel addresses even from root, so perf's frames cannot be named; run 'sysctl kernel.kptr_restrict=1'",
			   level);
	else
		diag_error("kernel.kptr_restrict and kernel.perf_event_paranoid hide kernel addresses from a process without CAP_SYSLOG; run this as root with sudo");
	return -EACCES;
}

bool ftrace_is_enabled(void)
{
	return read_sysctl("kernel/ftrace_enabled", 1);
}

int access_check_ftrace(void)
{
	if (ftrace_is_enabled())
		return 0;
	diag_error("kernel.ftrace_enabled is 0, so no function can be traced; run 'sysctl kernel.ftrace_enabled=1'");
	return -EPERM;
}
