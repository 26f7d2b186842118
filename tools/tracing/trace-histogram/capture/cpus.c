// SPDX-License-Identifier: GPL-2.0
#include <linux/netlink.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/cpus.h"
#include "capture/tracing.h"

#define CPU_DIR			"/devices/system/cpu/"
#define KERNEL_UEVENT_GROUP	1

static void read_cpus(const char *path, struct int_list *cpus)
{
	char *text = read_text_file(path);

	if (!text || !int_list_parse(cpus, text, MAX_CPUS - 1)) {
		for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++)
			int_list_add(cpus, cpu);
	}
	free(text);
}

void cpus_online(struct int_list *cpus)
{
	read_cpus("/sys" CPU_DIR "online", cpus);
}

void cpus_present(struct int_list *cpus)
{
	read_cpus("/sys" CPU_DIR "present", cpus);
}

/* This folder is made anew as the CPU comes up, and sysfs does not reuse inode numbers. */
u64 cpu_plug_id(int cpu)
{
	struct stat st;
	char path[64];

	snprintf(path, sizeof(path), "/sys" CPU_DIR "cpu%d/topology", cpu);
	return stat(path, &st) ? 1 : st.st_ino;
}

int cpus_watch(void)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENT_GROUP };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
			NETLINK_KOBJECT_UEVENT);

	if (fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof(address))) {
		close(fd);
		return -1;
	}
	return fd;
}

void cpus_arrived(int watch, struct int_list *cpus)
{
	char head[64] = "";
	int cpu;

	while (watch >= 0 && recv(watch, head, sizeof(head) - 1, 0) > 0) {
		if (sscanf(head, "online@" CPU_DIR "cpu%d", &cpu) == 1)
			int_list_add(cpus, cpu);
	}
}
