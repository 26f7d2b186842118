#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The output formats, terminals, and signals.
# shellcheck disable=SC2154 # "run" sets $stderr

load helpers

# on_terminal COMMAND: what it prints to a terminal.
on_terminal()
{
	TERM=xterm script -qec "$1" /dev/null </dev/null
}

@test "tree: callers are indented, and paths not drawn still count" {
	run -0 trace-histogram --format tree --top 1 "$DATA/paths.txt"
	[ "${lines[0]}" = "  95.9%   959  __kmalloc_noprof" ]
	[ "${lines[1]}" = "  70.0%   700    ext4_readdir" ]
	[ "${lines[2]}" = "  70.0%   700      iterate_dir" ]
	[ "${lines[3]}" = "# total: 1000 hits in 3 paths" ]
}

@test "text: the step into user space is marked, and reads back" {
	trace-histogram "$DATA/perf-script.txt" >first
	grep -A1 -x ' <= ext4_fault' first | grep -qx ' --- user space ---'
	trace-histogram first | diff first -
}

@test "json: loses nothing" {
	trace-histogram --format json "$DATA/paths.txt" >first
	[ "$(jq -c '[.version, .total.hits, .paths[0].frames[1].module]' first)" = '[1,1000,"ext4"]' ]
	trace-histogram --format json first | diff first -
	diff <(trace-histogram --offsets first) <(trace-histogram --offsets "$DATA/paths.txt")
}

@test "pprof: Go's pprof gives the same totals" {
	command -v go >/dev/null || skip "no go"
	trace-histogram --format pprof --by comm --weight bytes_req -o out.pb.gz "$DATA/hist.txt"
	export HOME=$PWD GOTOOLCHAIN=local GOPROXY=off
	run -0 go tool pprof -top -nodefraction=0 -sample_index=hits out.pb.gz
	[[ $output == *"19, 100% of 19 total"* && $output =~ \ 7\ [^$'\n']*\ __kmalloc ]]
	run -0 go tool pprof -top -unit=B out.pb.gz
	[[ $output == *"of 9043B total"* ]]
	run -0 go tool pprof -tags out.pb.gz
	[[ $output == *"my shell"* ]]
}

@test "hostile names stay text in every other format" {
	hostile_input >input
	for format in text tree folded json svg html; do
		trace-histogram --by comm --format $format input >out.$format
		iconv -f UTF-8 -t UTF-16 out.$format >/dev/null
		run -1 env LC_ALL=C grep -P '[\x00-\x08\x0b-\x1f\x7f]' out.$format
	done
	xmllint --noout out.svg
	[ "$(jq -r '.paths[0].comm' out.json)" = 'a"b\x1b[2J\xff' ]
	trace-histogram --by comm out.json | diff out.text -
}

@test "colour is for terminals, and obeys NO_COLOR" {
	[[ $(on_terminal "NO_COLOR= trace-histogram '$DATA/paths.txt'") == *$'\e[1m700 hits:'* ]]
	[[ $(on_terminal "NO_COLOR=1 trace-histogram '$DATA/paths.txt'") == "700 hits:"* ]]
	[[ $(trace-histogram "$DATA/paths.txt") != *$'\e'* ]]
	run -2 on_terminal "trace-histogram --format pprof '$DATA/paths.txt'"
}

@test "a long input shows progress on a terminal only" {
	# The pipe stays open until the line has shown.
	cat >feed <<-END
		"$GENERATE" ftrace 500 9
		for _ in \$(seq 600); do grep -q '9 distinct' screen && break; sleep 0.1; done
	END
	on_terminal "sh feed | trace-histogram -o out" >screen
	grep -q "MB read, 9 distinct stacks" screen
	[ -z "$({ "$GENERATE" ftrace 500 9; sleep 2; } | trace-histogram -o out 2>&1)" ]
}

@test "a closed pipe ends it quietly" {
	"$GENERATE" folded 5000 5000 >input
	run -0 bash -o pipefail -c 'trace-histogram --top 0 input | head -n 1'
	[ "${#lines[@]}" = 1 ]
}

# Starts the tool on a pipe that stays open as descriptor 7.
start_live()
{
	mkfifo pipe
	trace-histogram <pipe >out 3>&- &
	tool=$!
	exec 7>pipe
	# More than the pipe holds, so that the tool is reading once this returns.
	"$GENERATE" ftrace 5000 10 >&7
}

reports_so_far()
{
	for _ in $(seq 600); do
		kill -USR1 "$tool"
		sleep 0.1
		! grep -qx "# total: $1 hits in 10 paths" out || return 0
	done
	return 1
}

@test "SIGINT and SIGTERM print the ranking of a pipe that never ends" {
	for signal in INT TERM; do
		rm -f pipe
		start_live
		kill -$signal "$tool"
		wait "$tool"
		exec 7>&-
		grep -qx "# total: 5000 hits in 10 paths" out
	done
}

@test "SIGUSR1 prints the ranking so far, and goes on" {
	start_live
	reports_so_far 5000
	"$GENERATE" ftrace 20 10 >&7
	exec 7>&-
	wait "$tool"
	[ "$(grep '^# total' out | tail -n 1)" = "# total: 5020 hits in 10 paths" ]
}

@test "memory does not follow the length of the input" {
	"$GENERATE" ftrace 300000 6000 | /usr/bin/time -f %M -o kb trace-histogram >out
	grep -qx "# total: 300000 hits in 6000 paths" out
	[ "$(cat kb)" -lt 65536 ]
}

@test "the suffix of -o chooses the format, unless --format does" {
	echo 'main;f 1' >input
	for name in html:a.html html:A.HTM json:a.b.JSON svg:.svg pprof:a.pb.gz folded:a.folded \
		text:a.txt text:html text:a.gz; do
		trace-histogram -o "${name#*:}" input
		trace-histogram --format "${name%:*}" input | cmp - "${name#*:}"
	done
	trace-histogram --format folded -o a.json input
	trace-histogram -o b.json --format folded input
	cat a.json b.json | diff - <(cat input input)

	trace-histogram diff -o diff.json input input
	[ "$(jq .not_compared diff.json)" = 0 ]
	run -2 --separate-stderr trace-histogram diff -o diff.html input input
	[[ $stderr == *"diff cannot write html"* && ! -e diff.html ]]
}
