#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The kernel's paths file, and reports in its shape.

load helpers

@test "paths: counts, cut stacks and losses" {
	run -0 trace-histogram "$DATA/paths.txt"
	[ "${lines[0]}" = "700 hits: __kmalloc_noprof (70.0%)" ]
	[ "${lines[3]}" = " <= ..." ]
	has_line "# total: 1000 hits in 3 paths"
	has_line "# loss: dropped=4 (hits that found the table full)"
}

@test "paths: call sites merge unless --offsets keeps them apart" {
	run -0 trace-histogram --offsets "$DATA/paths.txt"
	has_line " <= ext4_readdir+0x35/0x120 [ext4]"
	has_line "# total: 1000 hits in 4 paths"
}
