#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Long text is scanned by several threads, which must change nothing in the result.
# shellcheck disable=SC2154 # "run" sets $stderr

load helpers

on_one_cpu()
{
	taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" "$@"
}

@test "threads: a file, a pipe and compressed data give the generator's counts" {
	"$GENERATE" folded 30000 9000 | sort >expected
	for format in ftrace perf; do
		"$GENERATE" $format 30000 9000 >input
		trace-histogram --format folded input | sort | diff -q expected -
		dd if=input bs=5003 status=none | trace-histogram --format folded | sort | diff -q expected -
		gzip -1 <input | trace-histogram --format folded | sort | diff -q expected -
	done
}

@test "threads: stacks are paired as they are line by line, whatever lies between" {
	# Other CPUs' entries, gaps, user stacks and prose come between events and their stacks.
	"$GENERATE" ftrace 30000 500 | awk '
		/ <-/ { held = held $0 "\n"; if (++hits % 11) { printf "%s", held; held = "" } next }
		/<stack/ && hits % 101 == 0 { print "CPU:2 [LOST 3 EVENTS]" }
		/<stack/ && hits % 53 == 0 { sub(/<stack/, "<user stack") }
		NR % 4999 == 0 { print "some prose" }
		{ print }' >input
	trace-histogram --by cpu --format json input >threads
	on_one_cpu trace-histogram --by cpu --format json input | cmp threads -
	# An entry with ^C behind it is never marked by the scan.
	sed '/\] /s/$/^C/' input | trace-histogram --by cpu --format json | cmp threads -
	grep -q '"name": "lost"' threads
}

@test "threads: more distinct stacks than a scanner keeps" {
	"$GENERATE" ftrace 50000 50000 | awk '/<stack/ { head = $0; stack = ""; next }
		/=>/ { stack = stack "\n" $0; next }
		{ for (i = 0; i < 3 && head; i++) print event "\n" head stack; event = $0 }' >input
	run -0 on_one_cpu trace-histogram --top 1 input
	has_line "# total: 149997 hits in 49999 paths"
	[ "$(trace-histogram --top 1 input)" = "$output" ]
}

@test "threads: an error far into the input comes after all that was before it" {
	"$GENERATE" ftrace 10000 100 >input
	run -1 --separate-stderr trace-histogram <(cat input; yes | tr -d '\n')
	has_line "# total: 10000 hits in 100 paths"
	[[ $stderr == *"limit of 16 MiB"* ]]
	run -1 --separate-stderr trace-histogram <(cat input; yes ' => f')
	has_line "# total: 9999 hits in 100 paths"
	[[ $stderr == *"limit of 16384 frames"* ]]
}
