// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/diag.h"
#include "capture/access.h"
#include "capture/tasks.h"
#include "capture/tracing.h"

#define UNKNOWN	INT_MIN

static int sysctl_value(const char *path)
{
	char *text = read_text_file(path);
	int value = text ? atoi(text) : UNKNOWN;

	free(text);
	return value;
}

static bool have_capability(unsigned int cap)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3] = {};

	return !syscall(SYS_capget, &header, data) &&
	       (data[CAP_TO_INDEX(cap)].effective & CAP_TO_MASK(cap));
}

static bool explain_lockdown(const char *what)
{
	char *modes = read_text_file("/sys/kernel/security/lockdown");
	bool locked = modes && strstr(modes, "[confidentiality]");

	free(modes);
	if (locked)
		diag_error("cannot %s: the kernel is in lockdown (confidentiality), which forbids tracing even to root; boot with lockdown=integrity or without lockdown",
			   what);
	return locked;
}

int access_explain_tracefs(const char *what, int err)
{
	if (err != -EACCES && err != -EPERM && err != -EROFS)
		diag_error("cannot %s: %s", what, strerror(-err));
	else if (err == -EROFS)
		diag_error("cannot %s: tracefs is mounted read-only; remount it with 'mount -o remount,rw', or run outside the container",
			   what);
	else if (explain_lockdown(what))
		return err;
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
	int paranoid = sysctl_value("/proc/sys/kernel/perf_event_paranoid");
	bool denied = err == -EACCES || err == -EPERM;

	if (denied && explain_lockdown(what))
		return err;
	if (denied && paranoid > -1 && !have_capability(CAP_SYS_ADMIN))
		diag_error("cannot %s: kernel.perf_event_paranoid is %d, and this process lacks CAP_SYS_ADMIN; run it as root with sudo, or 'sysctl kernel.perf_event_paranoid=-1'",
			   what, paranoid);
	else if (denied)
		diag_error("cannot %s: %s; a seccomp filter, a security module or a user namespace forbids perf_event_open(), so run as root outside the container",
			   what, strerror(-err));
	else if (paranoid == UNKNOWN && proc_is_ours())
		diag_error("cannot %s: this kernel lacks CONFIG_PERF_EVENTS", what);
	else if (err == -EMFILE)
		diag_error("cannot %s: too many open files, as perf needs one for each event, CPU and thread; raise 'ulimit -n', or trace less",
			   what);
	else
		diag_error("cannot %s: %s", what, strerror(-err));
	return err;
}

int access_explain_kallsyms(void)
{
	int level = sysctl_value("/proc/sys/kernel/kptr_restrict");

	if (level >= 2)
		diag_error("kernel.kptr_restrict is %d, which hides kernel addresses even from root, so perf's frames cannot be named; run 'sysctl kernel.kptr_restrict=1'",
			   level);
	else
		diag_error("kernel.kptr_restrict and kernel.perf_event_paranoid hide kernel addresses from a process without CAP_SYSLOG; run this as root with sudo");
	return -EACCES;
}
