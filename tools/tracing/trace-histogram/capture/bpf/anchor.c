// SPDX-License-Identifier: GPL-2.0
#include <bpf/bpf.h>

#include "capture/bpf/anchor.h"

#define SET_FRAME_POINTER	0x910003fdU	/* mov x29, sp */
#define SET_BPF_STACK		0x910003f9U	/* mov x25, sp */
#define PUSH_PAIR		0xa9bf03e0U	/* stp Xa, Xb, [sp, #-16]! */
#define PAIR_REGISTERS		0x00007c1fU

/* How many registers are saved depends on the kernel and the program, so read its prologue. */
u16 anchor_distance(int program)
{
	u32 code[32] = {};
	struct bpf_prog_info info = {
		.jited_prog_len		= sizeof(code),
		.jited_prog_insns	= (unsigned long)code,
	};
	u32 size = sizeof(info);
	u16 distance = 0;

	bpf_obj_get_info_by_fd(program, &info, &size);
	for (size_t i = 0; i < ARRAY_SIZE(code) && code[i] != SET_BPF_STACK; i++) {
		if (code[i] == SET_FRAME_POINTER)
			distance = 0;
		else if ((code[i] & ~PAIR_REGISTERS) == PUSH_PAIR)
			distance += 2 * sizeof(u64);
	}
	return distance;
}
