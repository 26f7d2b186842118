# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Shared by the tool's bats files, which set $output and $stderr.

bats_require_minimum_version 1.5.0

DATA=$BATS_TEST_DIRNAME/data

setup()
{
	cd "$BATS_TEST_TMPDIR" || return
}

# has_line LINE: the last "run" printed exactly this line.
has_line()
{
	grep -Fxq -- "$1" <<<"$output" || {
		printf 'no line "%s" in:\n%s\n' "$1" "$output"
		return 1
	}
}
