#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The plugins in trace-cmd and libkshark, on made-up files with four CPUs. In these,
# a path's only definition follows its first hit, and its other hits are on any CPU.

load helpers

setup_file()
{
	cd "$BATS_FILE_TMPDIR" || return
	"$GENERATE" folded 3000 200 | sort >want
	"$GENERATE" dat 3000 200 >stacks.dat
	"$GENERATE" dat-id 3000 200 >ids.dat
	trace-cmd convert -i ids.dat -o zstd.dat --file-version 7 --compression zstd >/dev/null 2>&1
	# Another boot: the same ids, with each caller moved to the next function.
	perl -0777 -pe 's/(?<=\x2c)(..)(?=\x81\xff{4})/my $f = unpack "v", $1; pack "v", $f && $f + 4/gse' \
		ids.dat >other-boot.dat
	perl -0777 -pe 's/name: callpath/name: stranger/g' ids.dat >foreign.dat
}

setup()
{
	cd "$BATS_FILE_TMPDIR" || return
	case $BATS_TEST_DESCRIPTION in
	trace-cmd*) [ -n "$TRACEEVENT_PLUGIN" ] || skip "built without libtraceevent" ;;
	KernelShark*) [ -n "$KERNELSHARK_PLUGIN" ] || skip "built without libkshark" ;;
	esac
}

report()
{
	TRACEEVENT_PLUGIN_DIR=${TRACEEVENT_PLUGIN%/*} trace-cmd report "$@"
}

rows()
{
	"$KSHARK_ROWS" -p "$KERNELSHARK_PLUGIN" "$@"
}

# fold_shown EVENT: the paths that its lines show, as folded stacks.
fold_shown()
{
	sed -nE "s/.*[ /]$1: +(id=[0-9a-f]+ )?//p" |
		awk -F ' <= ' '{ path = $1; for (i = 2; i <= NF; i++) path = $i ";" path; n[path]++ }
			END { for (path in n) print path, n[path] }' | sort
}

@test "trace-cmd: a hit shows its path, or says that the definition is still to come" {
	{
		echo "__kmalloc_noprof [no path: no callpath_def shown so far] 200"
		awk '$2 > 1 { print $1, $2 - 1 }' want
	} | sort >but-first
	report ids.dat | fold_shown callpath | diff -q but-first -
	report -F callpath -F callpath_def zstd.dat | fold_shown callpath | diff -q but-first -
}

@test "trace-cmd: a filter that hides the definitions leaves no hit without a reason" {
	run -0 fold_shown callpath < <(report -F callpath ids.dat)
	[ "$output" = "__kmalloc_noprof [no path: no callpath_def shown so far] 3000" ]
}

@test "trace-cmd: two files keep their ids apart" {
	{ report ids.dat && report other-boot.dat; } | grep -o 'id=.*' | sort >apart
	report -i ids.dat -i other-boot.dat | grep -o 'id=.*' | sort | diff -q apart -
	run -1 grep disagree apart
}

@test "trace-cmd: trace-histogram reads what the plugin prints" {
	report ids.dat | trace-histogram --format folded | sort | diff -q want -
}

@test "trace-cmd: other entries are left alone" {
	for file in stacks.dat foreign.dat; do
		diff -q <(trace-cmd report $file 2>&1) <(report $file 2>&1)
	done
}

@test "KernelShark: every hit shows its path, wherever its definition is" {
	for file in ids.dat zstd.dat; do
		rows $file | fold_shown callpath | diff -q want -
	done
}

@test "KernelShark: a filter may hide the definitions" {
	rows -x ftrace/callpath_def ids.dat >shown
	run -1 grep callpath_def shown
	fold_shown callpath <shown | diff -q want -
}

@test "KernelShark: a stack is one line" {
	rows stacks.dat | fold_shown kernel_stack | diff -q want -
}

@test "KernelShark: an appended file shows its own paths" {
	rows other-boot.dat | fold_shown callpath >other
	run -1 cmp -s want other
	rows foreign.dat ids.dat other-boot.dat >shown
	grep '^1 ' shown | fold_shown callpath | diff -q want -
	grep '^2 ' shown | fold_shown callpath | diff -q other -
}

@test "KernelShark: the plugin can be turned off, and on again" {
	diff -q <("$KSHARK_ROWS" stacks.dat) <(rows -t 1 stacks.dat)
	diff -q <("$KSHARK_ROWS" ids.dat) <(rows -t 1 ids.dat)
	rows -t 2 ids.dat | fold_shown callpath | diff -q want -
}

@test "KernelShark: it works beside the libtraceevent plugin, which alone cannot look ahead" {
	export TRACEEVENT_PLUGIN_DIR=${TRACEEVENT_PLUGIN%/*}
	rows ids.dat | fold_shown callpath | diff -q want -
	rows -t 1 ids.dat | grep -c 'no callpath_def shown so far'
}

@test "KernelShark: a file from a kernel without the tracer is left alone" {
	"$KSHARK_ROWS" foreign.dat >stock
	rows foreign.dat | diff -q stock -
}
