#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The views by function and from the root, and diffs of two builds.
# shellcheck disable=SC2154 # "run" sets $stderr

load helpers

@test "functions: own hits and those through it, with recursion counted once" {
	printf 'main;walk;walk;alloc 10\nmain;sort+0x1 30\nmain;sort+0x2 35\nmain;alloc 20\nmain;walk 5\n' >input
	run -0 trace-histogram --format functions --offsets input
	diff - <(grep -v '^#' <<<"$output") <<-'END'
		    Own  Share  Through  Share  Function
		     65  65.0%       65  65.0%  sort
		     30  30.0%       30  30.0%  alloc
		      5   5.0%       15  15.0%  walk
		      0   0.0%      100 100.0%  main

	END
	run -0 trace-histogram --format functions --top 1 -x sort input
	has_line "     30  30.0%       30  30.0%  alloc"
	has_line "# shown: 1 of 3 functions (--top 0 shows all)"
}

@test "functions: weights, tasks and events stay apart" {
	printf '%s (1.0%%) weight=%s\n <= f\n <= main\n ===========\n' '1 hits: a:x' '90 comm=sh' \
		'5 hits: a:x' '6 comm=vi' '2 hits: a:y' '4 comm=sh' >input
	run -0 trace-histogram --format functions --weight w input
	has_line "     90  90.0%       90  90.0%  f event=a:x comm=sh"
	has_line "      0   0.0%        4   4.0%  main event=a:y comm=sh"
}

@test "functions: diff ranks by the change in count or in share, and leaves out the same" {
	printf 'main;parse 10\nmain;sort 90\n' >a
	printf 'main;parse 60\nmain;hash 40\n' >b
	run -0 trace-histogram diff --format functions a b
	diff - <(grep -v '^#' <<<"$output") <<-'END'
		    Own Points  Before   After  Through Points  Before   After  Function
		    -90  -90.0      90       0      -90  -90.0      90       0  sort
		    +50  +50.0      10      60      +50  +50.0      10      60  parse
		    +40  +40.0       0      40      +40  +40.0       0      40  hash

	END
	echo 'main;hash 900' >>b
	run -0 trace-histogram diff --format functions --sort share a b
	[[ ${lines[1]} == *hash && ${lines[2]} == *sort && ${lines[3]} == *parse ]]
}

@test "tree: --from-root starts at the outermost callers" {
	printf 'main;parse;alloc 10\nmain;sort 70\nmain;alloc 20\n' >input
	run -0 trace-histogram --from-root --max-stack 2 input
	diff - <(grep -v '^#' <<<"$output") <<-'END'
		  90.0%   90  main
		  70.0%   70    sort
		  20.0%   20    alloc
		  10.0%   10  ...
		  10.0%   10    parse
		  10.0%   10      alloc

	END
	run -2 --separate-stderr trace-histogram --from-root --format json input
	[[ $stderr == *"goes with --format tree"* ]]
}

@test "diff: two builds' names for one function match, and others stay as they are" {
	printf '%s 5\n' 'sys;open.isra.0;__kmalloc' 'sys;read;read.part.0;same.isra.0' \
		'sys;walk;walk' 'sys;gone.constprop.0' 'sys;f(int) [clone .cold]' >a
	printf '%s 7\n' 'sys;open.constprop.0.isra.0;__kmalloc_noprof' 'sys;read;same.isra.0' \
		'sys;walk.llvm.123;walk.llvm.123' 'sys;f(int)' >b
	run -0 trace-histogram diff a b
	has_line "# paths: 0 new, 1 vanished, 4 grew, 0 shrank, 0 same, 5 shown"
	[[ $output == *"+2 hits: __kmalloc ("* && $output == *$'\n <= open\n'* ]]
	[[ $output == *"hits: same.isra.0 ("* && $output == *"hits: gone.constprop.0 ("* ]]
	run -0 trace-histogram diff -x _noprof a b
	[[ $output == *"-5 hits: __kmalloc ("* ]]
	run -0 trace-histogram diff --offsets a b
	has_line "# paths: 4 new, 5 vanished, 0 grew, 0 shrank, 0 same, 9 shown"
}
