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

# A report whose names would harm a terminal or a page that took them for more than text.
hostile_input()
{
	printf '5 hits: </script><img/src=x/onerror=document.write(1)> comm=a"b\\x1b[2J\\xff\n'
	printf ' <= "q"&\x27<!--\n <= bad\xff\xc0\x01\x9b\n <= \\x1b]0;title\\x07\n'
}

# "read" is both a user and a kernel function, a stack is cut, and one path is tiny.
two_spaces()
{
	cat <<-END
		60000 hits: timer comm=app
		 <= copy_page
		 <= read
		 --- user space ---
		 <= main
		 ===========
		20000 hits: timer comm=app
		 <= read
		 --- user space ---
		 <= main
		 ===========
		10000 hits: timer comm=app
		 --- user space ---
		 <= read
		 <= main
		 ===========
		9998 hits: timer comm=db
		 <= copy_page
		 <= operator()
		 <= ...
		 ===========
		2 hits: timer comm=app
		 --- user space ---
		 <= aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!
		 <= rare
		 <= main
		 ===========
	END
}

# folds_to ARG... <EXPECTED: these are the folded stacks, in any order, and the
# losses, as "# name=N".
folds_to()
{
	trace-histogram --format folded "$@" </dev/null >folded.out 2>folded.err ||
		cat folded.err >>folded.out
	sed -n 's/^trace-histogram: note: \([a-z]*=[0-9]*\) .*/# \1/p' folded.err >>folded.out
	diff -u <(sort) <(sort folded.out)
}
