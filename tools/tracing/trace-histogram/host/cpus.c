// SPDX-License-Identifier: GPL-2.0
#include <linux/netlink.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/diag.h"
#include "host/cpus.h"
#include "host/file.h"

#define CPU_DIR			"/devices/system/cpu/"
#define KERNEL_UEVENT_GROUP	1

static void read_cpus(const char *path, struct int_list *cpus)
{
	char *text = read_text_file(path);

	if (!text || !int_list_parse(cpus, text, MAX_CPUS - 1)) {
		for (int cpu = 0; cpu < cpus_nr_online(); cpu++)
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

int cpus_nr_online(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN);
}

int cpus_check_online(const struct int_list *cpus)
{
	struct int_list online = {};
	size_t i = 0;
	char *text;

	cpus_online(&online);
	while (i < cpus->nr && int_list_has(&online, cpus->items[i]))
		i++;
	free(online.items);
	if (i == cpus->nr)
		return 0;
	text = read_text_file("/sys" CPU_DIR "online");
	diag_error("--cpu: CPU %d is not online; these are: %s", cpus->items[i],
		   text ? strtok(text, "\n") : "unknown");
	free(text);
	return -EUSAGE;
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
