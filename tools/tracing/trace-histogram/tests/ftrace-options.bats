#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What ftrace's options, trace-cmd and hist triggers print, beyond the samples in data/.

load helpers

# entries BODY...: these entries, or frames, of one task on one CPU.
entries()
{
	local body

	for body; do
		case $body in
		'=>'*) echo " $body" ;;
		*) printf '%16s-321     %s    12.000001: %s\n' "${COMM:-ls}" "${CONTEXT:-[001] .....}" "$body" ;;
		esac
	done
}

@test "ftrace: repeats are calls" {
	for repeats in 'lock <-get (repeats: 999, last_ts:    12.000900)' \
		$'func_repeats:          lock <-get\t(repeats:999  delta: -900)'; do
		entries 'lock <-get' "$repeats" 'lock <-put' >input
		printf 'get;lock 1000\nput;lock 1\n' | folds_to input
		fold -s -w 72 input >wrapped
		[[ $repeats == func* ]] || printf 'get;lock 1000\nput;lock 1\n' | folds_to wrapped
	done
}

@test "ftrace: repeats have no stack beyond the caller" {
	entries 'lock <-get' '<stack trace>' '=> lock' '=> get' '=> main' \
		'lock <-get (repeats: 9, last_ts:    12.000900)' \
		'lock <-put' '<stack trace>' '=> lock' '=> put' '=> main' >input
	printf 'get;lock 9\nmain;get;lock 1\nmain;put;lock 1\n# truncated=9\n' | folds_to input
}

@test "ftrace: function arguments, with and without the other columns" {
	local calls=('vfs_read(file=0xffff888100001000, count=0x1000, mode=1 [READ]) <-ksys_read'
		'sys_ni(fd=(STRUCT)[0x1:0x2], count=7) <-x64_sys_call' 'sys_ni() <-x64_sys_call')

	calls+=("${calls[0]}")
	entries "${calls[@]}" >columns
	fold -s -w 72 columns >wrapped
	printf '%s\n' "${calls[@]}" >bare
	for input in columns wrapped bare; do
		printf 'ksys_read;vfs_read 2\nx64_sys_call;sys_ni 2\n' | folds_to $input
		printf 'ksys_read;vfs_read 8192\nx64_sys_call;sys_ni 7\n' | folds_to --weight count $input
	done
}

@test "ftrace: events and offsets without the other columns" {
	printf '%s\n' 'kfree: ptr=1' '<stack trace>' ' => put' 'sys_read(fd: 1)' '<stack trace>' ' => entry' \
		'get+0x4/0x20 [fs] <-main+0x8/0x40' '<stack trace>' ' => main+0x8/0x40' >input
	printf 'put;kfree 1\nentry;sys_enter_read 1\nmain;get 1\n' | folds_to input
}

@test "ftrace: an event's data is not syntax" {
	for event in 'sys_write(fd: 1, buf: 0x5000 (78:20) "x <- 1", count: 6)' 'mark: a <- b' \
		'mark: a <-b (repeats: 5, last_ts: 1.0)'; do
		entries "$event" '<stack trace>' '=> entry' "$event" '<stack trace>' '=> entry' >input
		echo 'entry 2' | folds_to input
	done
	entries 'get+0x4/0x20: a <- b' 'lock+0x4/0x20 <-get+0x8/0x20' >input
	echo 'get;lock 1' | folds_to input
}

@test "ftrace: a system call's arguments are hexadecimal" {
	for count in 1a 0x1a; do
		entries "sys_write(fd: 1, buf: 0x5000 \"a, count: 9\", count: $count)" '<stack trace>' '=> entry' \
			'sys_write(fd: 1, buf: 5000, count: 6)' '<stack trace>' '=> entry' >input
		echo 'entry 32' | folds_to --weight count input
	done
}

@test "ftrace: a tgid on either side of the CPU" {
	for CONTEXT in '(    300) [001] d..2.' '[001] (  300) d..2' '[001] (  300)'; do
		entries 'kfree: ptr=1' '<stack trace>' '=> put' 'kfree: ptr=1' '<stack trace>' '=> put' >input
		run -0 trace-histogram --by pid,cpu input
		has_line "2 hits: kfree (100.0%) pid=300 cpu=1 kind=event"
	done
	CONTEXT='[001] (-----) d..2' entries 'lock <-get' >input
	echo 'get;lock 1' | folds_to input
}

@test "ftrace: a task named like a frame" {
	for COMM in '<= y' '=> y' '=> 456789012345'; do
		for _ in 1 2 3; do entries 'kfree: ptr=1' '<stack trace>' '=> put'; done >input
		echo 'put 3' | folds_to input
		echo "$COMM;put 3" | folds_to --by comm input
	done
}

@test "ftrace: the tracer's frames of newer kernels are left out" {
	entries 'kfree: ptr=1' '<stack trace>' '=> do_trace_event_raw_event_kfree' '=> fprobe_ftrace_entry' \
		'=> function_stack_no_repeats_trace_call' '=> put' >input
	echo 'put 1' | folds_to input
	entries 'tp: (__probestub_kfree+0x4/0x10)' '<stack trace>' '=> fentry_dispatcher' \
		'=> 0xffffffffc0001095' '=> __probestub_kfree' '=> kfree' '=> put' >input
	echo 'put;kfree 1' | folds_to input
}

@test "ftrace: the option raw is refused, with the way out" {
	for body in 'type: 4' 'ffffffff81000010 ffffffff81000200'; do
		printf '321 1 12000001 %s\n' 'type: 431' "$body" 'ffffffff81000010 ffffffff81000200' >input
		run -1 trace-histogram input
		[[ $output == *"write 0 to options/raw"* ]]
	done
}

@test "trace-cmd: what Ctrl-C leaves at the end" {
	local stack=('kfree: ptr=1' 'kernel_stack: <stack trace >' '=> put (ffffffff81000010)')

	for tail in '^Ctrace-cmd: Received SIGINT' 'trace-cmd: Received SIGINT' $'\n^Ctrace-cmd: Received SIGINT'; do
		entries "${stack[@]}" "=> main (ffffffff81000200)$tail" >input
		echo 'main;put 1' | folds_to input
	done
	entries "${stack[@]}" '=> ma^Ctrace-cmd: Received SIGINT' >input
	printf 'put 1\n# truncated=1\n' | folds_to input
	entries 'function: lock <-- get' 'function: lock <-- g^Ctrace-cmd: Received SIGINT' >input
	printf 'get;lock 1\nlock 1\n' | folds_to input
}

# hist_entry DEPTH ROOT HITS
hist_entry()
{
	echo '{ common_stacktrace:'
	echo '         event_triggers_call+0x4/0x20'
	seq -f '         f%g+0x4/0x20' $(($1 - 2))
	echo "         $2+0x4/0x20"
	echo "} hitcount: $3"
}

@test "hist: a stack at the kernel's limit is cut, unless it has its root" {
	cut_hits() { trace-histogram --format json input | jq -c '[[.paths[] | select(.cut).hits], .losses[].count]'; }

	{ hist_entry 16 vfs_read 5; hist_entry 16 ret_from_fork 3; hist_entry 15 vfs_read 2; } >input
	[ "$(cut_hits)" = '[[5],5]' ]
	{ hist_entry 31 vfs_read 7; hist_entry 31 entry_SYSCALL_64 1; } >>input
	[ "$(cut_hits)" = '[[7],7]' ]
	run -0 trace-histogram input
	has_line "# total: 18 hits in 5 paths"
}
