#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# scripts/check/layers, on made-up trees.

bats_require_minimum_version 1.5.0

layers=$BATS_TEST_DIRNAME/../scripts/check/layers

# includes FILE HEADER
includes() {
	mkdir -p "$(dirname "$1")"
	echo "#include \"$2\"" >>"$1"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	includes main.c cmd/command.h
	includes capture/run.c capture/run.h
	includes capture/run.c capture/session.h
	includes capture/perf/backend.c capture/perf/ring.h
	includes tests/unit/ring.c capture/perf/ring.h
	"$layers" .
}

@test "a folder may not include from a later one" {
	includes model/frame.c write/text.h
	run -1 "$layers" .
	[ "$output" = 'model/frame.c: includes write/text.h, but write/ comes after model/' ]
}

@test "a new folder needs a place in the order" {
	includes other/file.c base/util.h
	run -1 "$layers" .
	[[ $output = 'other/file.c: '*'not in the list'* ]]
}

@test "a backend's headers are its own" {
	includes capture/bpf/backend.c capture/perf/ring.h
	includes cmd/top.c capture/perf/ring.h
	run -1 "$layers" .
	[ "$(grep -c 'private to that backend' <<<"$output")" = 2 ]
}

@test "the modules of capture/ may not form a circle" {
	includes capture/session.h capture/source.h
	includes capture/source.c capture/run.h
	run -1 "$layers" .
	[[ $output = *circle*capture/run*capture/session*capture/source ]]
}
