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

@test "paths: a file that breaks off says how many hits are missing" {
	head -n 8 "$DATA/paths.txt" >input
	run -0 trace-histogram input
	has_line "trace-histogram: warning: input: this list of paths is cut short"
	has_line "# loss: unlisted=300 (hits that the input counts but does not list)"
	[ "$(grep -c '^ <= \.\.\.$' <<<"$output")" = 2 ]
}

@test "paths: hits that came while the file was made are no loss" {
	sed s/hits=1004/hits=1010/ "$DATA/paths.txt" >input
	run -0 trace-histogram input
	[[ $output != *unlisted* && $output != *warning* ]]
}

@test "paths: a report of ours without its totals is warned of" {
	trace-histogram "$DATA/paths.txt" >whole
	run -0 trace-histogram whole
	[[ $output != *warning* ]]
	run -0 trace-histogram <(head -n 5 whole)
	[[ $output = *'lacks its closing totals'* ]]
}

@test "paths: traced functions of one name stay apart, and only those are renamed" {
	{
		echo '# callpath: hits=21 dropped=0 missed=0 truncated=0'
		printf '%s\n <= caller+0x1/0x9\n ===========\n' '6 hits: m_start sympos=2' \
			'5 hits: m_start sympos=1' '4 hits: probe module=a' '3 hits: probe' \
			'2 hits: lone module=a' '1 hits: chosen sympos=3'
	} >input
	expected=$(printf 'caller;%s\n' 'chosen 1' 'lone 2' 'm_start#1 5' 'm_start#2 6' 'probe 3' 'probe@a 4')
	[ "$(trace-histogram --format folded input | LC_ALL=C sort)" = "$expected" ]
	for format in text json; do
		trace-histogram --format $format input >saved
		[ "$(trace-histogram --format folded saved | LC_ALL=C sort)" = "$expected" ]
	done
}
