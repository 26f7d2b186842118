#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What bpftrace, bcc and SystemTap print, beyond the samples in data/.

load helpers

@test "bpftrace: maps with raw addresses and debug info" {
	printf '@[\n%b\n]: %s\n' '4012c6\n401300\n7f0000001000' 8 \
		'  [inlined] rotl@/src/h.h:9\n  hash+41@/src/h.c:31' 4 \
		'  [inlined] rotl+0@/src/h.h:10\n  hash+63@/src/h.c:33' 7 >input
	printf '0x7f0000001000;0x401300;0x4012c6 8\nhash;rotl 11\n' | folds_to input
	run -0 trace-histogram input
	has_line "11 hits: rotl (inlined) (57.9%)"
}

@test "bpftrace: stats() counts its hits, and --weight takes its total" {
	for value in ' count 12, average 64, total 768' ' { .count = 12, .average = 64, .total = 768 }' \
		'\n{ .count = 12, .average = 64, .total = 768 }'; do
		printf '@bytes[\n  kmalloc+5\n  load+78\n]:%b\n' "$value" >input
		echo 'load;kmalloc 12' | folds_to input
		echo 'load;kmalloc 768' | folds_to --weight total input
	done
}

@test "bpftrace: what a script prints between its stacks is no frame" {
	printf '%s\n\n\tread+13\n\tmain+9\n\n' 4410 4194000 0xffff888100001000 'cat 12 took 3+4' >input
	printf 'main;read 4\n# unparsed=4\n' | folds_to input
}

@test "bpftrace: printed stacks need no banner" {
	printf '\n\t4011d9 open+%s (/bin/a)\n\t401342 main+66 (/bin/a)\n\n' 0 4 >input
	echo 'main;open 2' | folds_to input
}

@test "bcc: a deep stack with addresses is not taken for perf script" {
	{ printf '    0x0000000000401240 f+0x30 (/bin/a+0x1240)\n%.0s' {1..40}; printf '    9\n\n'; } >input
	echo "f$(printf ';f%.0s' {2..40}) 9" | folds_to input
}

@test "bcc: microseconds are weights, not hits" {
	printf '%s\n' 'Tracing off-CPU time (us) of all threads by kernel stack for 2 secs.' '' \
		'    schedule' '    -                a (1)' '        10' '' \
		'    schedule' '    -                b (2)' '        20' '' \
		'    io_schedule' '    -                b (2)' '        500' >input
	run -0 trace-histogram input
	has_line "1 hits: io_schedule (94.3%) weight=500"
	has_line "# total: 3 hits in 2 paths, weight 530"
	has_line "# weight: us"
	printf 'io_schedule 500\nschedule 30\n' | folds_to input
	printf 'io_schedule 500\nschedule 30\n' | folds_to --weight us input
	printf 'io_schedule 500\nschedule 30\n' | folds_to <(trace-histogram input)
	run -1 trace-histogram --weight bytes input
}

@test "bcc: a path of two tasks belongs to the one at its root" {
	run -0 --separate-stderr trace-histogram --format json --by comm "$DATA/bcc-wakers.txt"
	[ "$(jq -c '[.paths[].comm]' <<<"$output")" = '["reader","swapper/2"]' ]
	[ "$(jq -c '[.paths[0].frames[] | select(.user).name]' <<<"$output")" = '["write","[Missed User Stack]"]' ]
}

@test "bcc: an event's task and fields come from its columns" {
	run -0 --separate-stderr trace-histogram --format json --by comm,pid --weight size "$DATA/bcc-events.txt"
	[ "$(jq -c '.paths[0] | [.comm, .pid, .weight]' <<<"$output")" = '["my tar",310,4096]' ]
}

@test "bcc: frames without offsets under each event" {
	{
		echo 'COMM           PID    LAT(us)             RVAL FUNC'
		printf "cat            12      %s                0 vfs_read\n    b'ksys_read'\n    b'read'\n" 10.50 12.25
	} >input
	echo 'read;ksys_read 2' | folds_to input
}

@test "bcc: memleak's last list counts, by allocations or bytes" {
	for frame in '0x0000000000401010\t%s+0x10 [a]' '0 [<0000000000401010>] %s+0x10 /src/a.c:12'; do
		printf "[10:00:0%s] Top 10 stacks with outstanding allocations:
			%s bytes in %s allocations from stack\n\t\t$frame\n\t\t$frame\n" \
			1 32 2 grow main 6 96 3 grow main >input
		echo 'main;grow 3' | folds_to input
		echo 'main;grow 96' | folds_to --weight bytes input
	done
}

@test "SystemTap: counts above their stacks" {
	printf '%s\n 0xffffffff81100008 : %s+0x8/0x80 [kernel]\n' 12 kmalloc 5 kfree >input
	printf 'kmalloc 12\nkfree 5\n' | folds_to input
}

@test "SystemTap: the short frames of sprint_backtrace()" {
	printf '%s hits on cpu 0\n%s+0x8 [kernel]\nmain+0x10 [a]\n\n' 12 kmalloc 5 kfree >input
	printf 'main;kmalloc 12\nmain;kfree 5\n' | folds_to input
	printf '%s+0x8 [kernel]\nmain+0x10 [a]\n\t%s\n\n' kmalloc 12 kfree 5 >input
	printf 'main;kmalloc 12\nmain;kfree 5\n' | folds_to input
	printf '%s+0x8 [kernel]\nmain+0x10 [a]\n\t%s\n' kmalloc 12 kfree 5 >input
	printf 'main;kmalloc 12\nmain;kfree 5\n' | folds_to input
}
