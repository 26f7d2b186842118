// SPDX-License-Identifier: GPL-2.0
/*
 * bpf_comm N: load a BPF program named comm_N, run it N times and drop it.
 * Each run calls bpf_get_current_comm() from the program's compiled code.
 */
#include <err.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ALU(op, source, dst, src, value) \
	{ .code = BPF_ALU64 | (op) | (source), .dst_reg = (dst), .src_reg = (src), .imm = (value) }

static const struct bpf_insn program[] = {
	ALU(BPF_MOV, BPF_X, BPF_REG_1, BPF_REG_10, 0),
	ALU(BPF_ADD, BPF_K, BPF_REG_1, 0, -16),
	ALU(BPF_MOV, BPF_K, BPF_REG_2, 0, 16),
	{ .code = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_current_comm },
	{ .code = BPF_JMP | BPF_EXIT },
};

int main(int argc, char **argv)
{
	static union bpf_attr load, run;
	int runs = argc == 2 ? atoi(argv[1]) : 0;
	int fd;

	if (runs <= 0)
		errx(2, "usage: bpf_comm N");

	load.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
	load.insns = (uintptr_t)program;
	load.insn_cnt = sizeof(program) / sizeof(*program);
	load.license = (uintptr_t)"GPL";
	snprintf(load.prog_name, sizeof(load.prog_name), "comm_%d", runs);
	fd = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
	if (fd < 0)
		err(1, "loading the program");

	run.test.prog_fd = fd;
	while (runs--) {
		if (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &run, sizeof(run)))
			err(1, "running the program");
	}
	return 0;
}
