# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# What the tests of the trace command share.

load capture

# The start of an event's line.
head='^ *([0-9]+\.[0-9]{3}|\?) \(( *[0-9]+\.[0-9]{3} ms| {9})\): [^ ].*/[0-9]+ '
print_events=$BATS_TEST_DIRNAME/../../../tools/tracing/trace-histogram/obj/print-events

setup() {
	mkdir "$DISK/$BATS_TEST_NUMBER"
	cd "$DISK/$BATS_TEST_NUMBER" || return
	helpers=()
}

teardown() {
	[ ${#helpers[@]} -eq 0 ] || kill "${helpers[@]}" 2>/dev/null || true
	nothing_left
}

# trace ARGUMENT...: a run that has to succeed. Its events are then in $output.
trace() {
	run -0 --separate-stderr timeout 300 trace-histogram trace -o events "$@"
	printed=$output
	output=$(<events)
}

# trace_with FILE PLACE ARGUMENT...: the same, and the tool finds FILE at PLACE.
# shellcheck disable=SC2016
trace_with() {
	run -0 --separate-stderr unshare -m sh -c \
		'mount --bind "$1" "$2" && shift 2 && exec trace-histogram trace -o events "$@"' - "$@"
	output=$(<events)
}

# beside COMMAND...: keep it running until the test ends. Its pid is in $helper.
beside() {
	"$@" >/dev/null 2>&1 3>&- &
	helper=$!
	helpers+=("$helper")
}

# repeatedly CPU COMMAND: keep running a shell command on that CPU, with short rests.
repeatedly() {
	mkfifo "rest$1"
	beside taskset -c "$1" bash -c "while :; do $2; read -rt 0.05 <>rest$1; done"
}

# count REGEX: the lines of $output that match.
count() {
	grep -cE -- "$1" <<<"$output" || true
}

has() {
	[ "$(count "$1")" -gt 0 ]
}

lacks() {
	[ "$(count "$1")" -eq 0 ]
}

events() {
	count "$head"
}

frames() {
	count '^ {39}[^ ].* \(.*\)$'
}

in_time_order() {
	grep -E '^ *[0-9]+\.[0-9]{3} ' <<<"$output" | sort -c -s -n -k 1,1
}
