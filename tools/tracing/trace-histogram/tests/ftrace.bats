#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Which of ftrace's entries make a hit.

load helpers

entry()
{
	echo "            task-7       [000] .....     1.000000: $1"
}

call()
{
	entry 'target <-caller'
}

stack()
{
	entry '<stack trace>'
	printf ' => %s\n' target caller outer
}

id()
{
	entry 'callpath_def: id=1 depth=3 first=0 flags=0 <= target <= caller <= outer'
	entry 'callpath: id=1 target'
}

# three WRITER...: the entries of three calls.
three()
{
	for _ in 1 2 3; do
		for writer; do
			"$writer"
		done
	done
}

@test "ftrace: a call with a tracer's stack and a command's counts once" {
	for writers in 'call stack stack' 'stack call stack' 'id stack' 'stack id'; do
		# shellcheck disable=SC2086
		three $writers >input
		echo 'outer;caller;target 3' | folds_to input
	done
}

@test "ftrace: a stack whose entry is missing still counts" {
	three stack >input
	echo 'outer;caller;target 3' | folds_to input
	{ stack && three call stack; } >input
	echo 'outer;caller;target 4' | folds_to input
}

@test "ftrace: lost entries are also given as hits" {
	{ echo 'CPU:0 [LOST 100 EVENTS]' && three call stack; } >input
	run -0 trace-histogram input
	[[ $output = *'100 entries were lost'*'about 50 hits'* ]]
}
