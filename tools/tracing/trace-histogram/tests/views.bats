#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The views by function, from the root, by a field and by bytes; and diffs of two builds.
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
	has_line "     30  30.0%   85.7%       30  30.0%   85.7%  alloc"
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

# Slab and page allocations, as ftrace prints them.
allocations()
{
	local event

	for event in 'kmem_cache_alloc: name=dentry bytes_req=20000 bytes_alloc=20480 kind=a b node=-1' \
		'kmem_cache_alloc: name=dentry bytes_req=20000 bytes_alloc=20480 kind=c node=0' \
		'kmem_cache_alloc: name=filp bytes_req=200 bytes_alloc=256 kind=c node=0' \
		'mm_page_alloc: page=00000000deadbeef pfn=0x1 order=3 migratetype=0'; do
		printf ' ls-7 [000] ..... 1.000000: %s\n' "$event" '<stack trace>'
		printf ' => %s\n' get main
	done
}

@test "--max-stack 0 gives a total for each subject and key, in every format" {
	allocations >input
	run -0 trace-histogram --max-stack 0 --by comm input
	[ "${lines[0]}" = '3 hits: kmem_cache_alloc (75.0%) comm=ls kind=event' ]
	[[ ${lines[1]} == '1 hits: mm_page_alloc (25.0%) comm=ls '* && $output != *'<='* ]]
	printf '%s\n' 'kmem_cache_alloc 3' 'mm_page_alloc 1' | folds_to --max-stack 0 input
	echo 'kmem_cache_alloc 3' | folds_to --max-stack 0 -x page input
	for format in tree functions svg html; do
		trace-histogram --max-stack 0 --format $format input | grep -c mm_page_alloc
	done
	for format in text json; do
		trace-histogram --max-stack 0 --format $format -o saved input
		diff <(trace-histogram saved) <(trace-histogram --max-stack 0 input)
	done
	run -0 trace-histogram diff saved input
	has_line "# paths: 0 new, 0 vanished, 0 grew, 0 shrank, 2 same, 0 shown"
}

@test "--by FIELD keeps its values apart, and a saved report keeps them" {
	allocations >input
	folds_to --by name --max-stack 0 input <<-'END'
		name=dentry;kmem_cache_alloc 2
		name=filp;kmem_cache_alloc 1
		mm_page_alloc 1
	END
	run -0 trace-histogram --by name,kind input
	has_line '1 hits: kmem_cache_alloc (25.0%) args.kind=a\x20b name=dentry kind=event'
	for format in text json pprof; do
		trace-histogram --by name,kind --format $format -o saved input
		for by in kind,name name none; do
			diff <(trace-histogram --by $by saved) <(trace-histogram --by $by input)
		done
	done
	[ "$(trace-histogram --by node --format json input | jq -c '.paths[0].by')" = '{"node":"0"}' ]
}

@test "--by FIELD finds the field in each format that has some" {
	trace-histogram --by size "$DATA/ftrace-events.txt" | grep -c ' size=832$'
	trace-histogram --by size "$DATA/events.txt" | grep -c ' size=448$'
	trace-histogram --by dfd "$DATA/perf-trace.txt" | grep -c ' dfd=CWD$'
	printf 'ls 7 [000] 1.0: sched:sched_switch: prev_comm=a b prev_state=S ==> next_pid=0\n\tff f (x)\n' >input
	echo 'prev_comm=a b;prev_state=S;f 1' | folds_to --by prev_comm,prev_state input
	printf '{ name: dentry   , stacktrace:\n f+0x1/0x9\n} hitcount: 4\n' >input
	echo 'name=dentry;f 4' | folds_to --by name input
}

@test "--by tells of a field or a cgroup that the input lacks" {
	allocations >input
	run -2 --separate-stderr trace-histogram --by nmae input
	[[ $stderr == *"no hit has a field 'nmae'"* ]]
	run -0 --separate-stderr trace-histogram --by cgroup input
	[[ $stderr == *"warning: "*"no hit has a cgroup"* ]]
	run -2 trace-histogram --by a,b,c,d,e,f,g,h,i input
	[ "$(trace-histogram --complete report --by | xargs)" = 'none comm pid cpu cgroup' ]
}

@test "--weight bytes weighs objects and pages, and each format gives the unit" {
	local page=$((8 * $(getconf PAGESIZE)))

	allocations >input
	printf '%s\n' 'kmem_cache_alloc 40200' "mm_page_alloc $page" |
		folds_to --weight bytes --max-stack 0 input
	sed -i '/mm_page_alloc/,$d' input
	run -0 trace-histogram --weight bytes input
	[[ ${lines[0]} == '# 39.3 KiB' && ${lines[1]} == '3 hits: kmem_cache_alloc (100.0%) weight=40200 '* ]]
	has_line '# total: 3 hits in 1 path, weight 40200 (39.3 KiB)'
	for format in tree functions table svg; do
		trace-histogram --weight bytes --format $format input | grep -v '^#' | grep -c '39.3 KiB'
	done
	for format in text json pprof; do
		trace-histogram --weight bytes_req --format $format -o saved input
		trace-histogram --weight bytes --format json saved >again
		[ "$(jq -c '[.weight_field, .weight_unit, .total.weight]' again)" = '["bytes_req","bytes",40200]' ]
	done
	run -1 trace-histogram --weight bytes "$DATA/folded.txt"
}

@test "after a filter, shares are also of what is left" {
	printf 'main;a 60\nmain;b 30\nmain;c 10\n' >input
	run -0 trace-histogram -x '^a' input
	has_line '30 hits: b (30.0%) of_rest=75.0%'
	run -0 trace-histogram -x '^a' --format tree input
	has_line '  30.0%    75.0%  30  b'
	[ "$(trace-histogram -x '^a' --format json input | jq '.paths[0].share_of_rest')" = 75 ]
	trace-histogram -x '^a' --format svg input | grep -c '75.00*% of what is left'
	[[ $(trace-histogram -x nothing input) != *of_rest* ]]
}

@test "--allocator ranks the entry points of a saved trace as one function" {
	printf '%s\n' 'f;__kmalloc_noprof 1' 'f;kmalloc_trace 2' 'f;__kmalloc_large_node_noprof 4' \
		'f;kmalloc_reserve 8' 'g;alloc_pages_noprof;alloc_pages_mpol_noprof;__alloc_pages_noprof 16' \
		'g;__alloc_pages 32' >input
	folds_to --allocator kmalloc --allocator alloc_pages input <<-'END'
		f;kmalloc 7
		f;kmalloc_reserve 8
		g;alloc_pages 48
	END
	echo 'f;kmalloc 7' | folds_to --allocator kmalloc --include '^kmalloc$' input
	run -2 trace-histogram --allocator kfree input
}

@test "an event is named beside the allocator that has the same calls" {
	printf '%s\n <= %s\n <= a\n ===========\n' '3 hits: kmalloc' b '2 hits: kmem:kmalloc' __kmalloc >both
	run -0 trace-histogram --format folded both
	[ "$output" = $'a;b;kmalloc 3\na;__kmalloc;kmem:kmalloc 2' ]
}

@test "a field's value may hold commas and brackets, or nothing, also in pprof" {
	for name in '/opt/Acme, Inc/a' '/opt/Acme, Inc/b' '/opt/1) x' ''; do
		echo "  a-1 [000] ..... 1.000001: sched_process_exec: filename=$name pid=1 old_pid=1"
		printf '  a-1 [000] ..... 1.000001: <stack trace>\n => foo\n'
	done >input
	trace-histogram --by filename --max-stack 0 input >direct
	for value in 'Inc/a' 'Inc/b' '1).*x' 'filename= '; do
		grep "^1 hits: .*$value" direct
	done
	trace-histogram --by filename --max-stack 0 --format pprof -o saved input
	diff direct <(trace-histogram saved)
}

@test "a report without frames says so where frames are asked of it" {
	echo 'main;alloc 3' >input
	trace-histogram --max-stack 0 -o saved input
	for ask in input --include=main --max-stack=2; do
		run -0 --separate-stderr trace-histogram saved "$ask"
		[[ $stderr = *'saved with --max-stack 0'* ]]
	done
	run -0 --separate-stderr trace-histogram saved
	[ -z "$stderr" ]
}
