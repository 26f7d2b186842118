// SPDX-License-Identifier: GPL-2.0
// build: -Itools/tracing/trace-histogram
/* bpf_spoil: in each running BPF backend, make the first frame of every path its last. */
#include <err.h>
#include <linux/bpf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/bpf/shared.h"

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return syscall(SYS_bpf, command, attr, sizeof(*attr));
}

static int spoil(int map)
{
	struct table *table = mmap(NULL, sizeof(*table), PROT_READ | PROT_WRITE, MAP_SHARED, map, 0);
	int nr = 0;

	if (table == MAP_FAILED)
		err(1, "mmap");
	for (struct node *node = table->nodes; node < table->nodes + NR_NODES; node++) {
		if (!node->rule.step ||
		    (!NODE_IS_ROOT(NODE_PARENT(node->key)) &&
		     table->nodes[NODE_PARENT(node->key) / sizeof(*node)].rule.step))
			continue;
		node->rule = (union rule){ .step = STEP_END };
		nr++;
	}
	return nr;
}

int main(void)
{
	static union bpf_attr next, by_id, about;
	int nr = 0;

	for (; !bpf(BPF_MAP_GET_NEXT_ID, &next); next.start_id = next.next_id) {
		struct bpf_map_info info = {};

		by_id.map_id = next.next_id;
		about.info.bpf_fd = bpf(BPF_MAP_GET_FD_BY_ID, &by_id);
		about.info.info_len = sizeof(info);
		about.info.info = (unsigned long)&info;
		if (!bpf(BPF_OBJ_GET_INFO_BY_FD, &about) && !strcmp(info.name, "th_tables"))
			nr += spoil(about.info.bpf_fd);
	}
	if (!nr)
		errx(1, "found no rule");
	return 0;
}
