#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The registers around a kernel log's traces.

load helpers

# log LINE...: a log of these lines folds to standard input, whatever else it holds.
log()
{
	printf '[    1.000000] %s\n' "$@" >input
	diff -u - <(trace-histogram --format folded input 2>/dev/null)
}

@test "kernel logs: the function that warned is the innermost frame" {
	for ip in 'RIP: 0010:grow+0x2a/0x300 [pool]' 'RIP: e030:grow+0x2a/0x300' 'EIP: grow+0x2a/0x300' \
		'RIP: 0010:[<ffffffff81000010>]  [<ffffffff81000010>] grow+0x2a/0x300' \
		'RIP: 0010:grow (mm/pool.c:12)' 'NIP [c000000000100010] grow+0x2a/0x300'; do
		log "$ip" 'Code: 0f 0b' 'CR2: 0000000000000000' 'Call Trace:' ' <TASK>' ' ? __warn+0x7d/0xc0' \
			' ? grow+0x2a/0x300' ' fill+0x86/0x170' ' </TASK>' <<<'fill;grow 1'
	done
	log 'RIP: 0010:check mm/pool.h:3 [inline]' 'RIP: 0010:grow+0x2a/0x300 mm/pool.c:12' \
		'Call Trace:' ' fill+0x86/0x170 mm/pool.c:40' <<<'fill;grow;check 1'
	log 'NIP [c000000000100010] grow+0x2a/0x300' 'LR [c000000000200010] fill+0x86/0x170' 'Call Trace:' \
		'[c000000003003c00] [c000000000300010] stale+0x10/0x90 (unreliable)' \
		'[c000000003003d00] [c000000000400010] main+0x10/0x90' <<<'main;fill;grow 1'
}

@test "kernel logs: it is there once, unless it calls itself" {
	local ip='RIP: 0010:grow+0x2a/0x300'

	log "$ip" 'Call Trace:' ' grow+0x2a/0x300' ' fill+0x86/0x170' <<<'fill;grow 1'
	log "$ip" 'Call Trace:' ' grow+0x90/0x300' ' fill+0x86/0x170' <<<'fill;grow;grow 1'
	log "$ip" 'Call Trace:' ' asm_sysvec+0x10/0x20' "$ip" ' fill+0x86/0x170' <<<'fill;grow;asm_sysvec 1'
}

@test "kernel logs: registers of user space or of another trace add nothing" {
	local ip='RIP: 0010:grow+0x2a/0x300' trace=('Call Trace:' ' fill+0x86/0x170')

	log 'RIP: 0033:0x7f0000001000' "${trace[@]}" <<<'fill 1'
	log '---[ end trace 0000000000000000 ]---' "$ip" 'Code: 0f 0b' "${trace[@]}" <<<'fill 1'
	log "$ip" 'CPU: 1 PID: 2 Comm: a Not tainted 6.12.0' "${trace[@]}" <<<'fill 1'
	log "$ip" "${trace[@]}" "${trace[@]}" <<<$'fill 1\nfill;grow 1'
}

@test "kernel logs: stacks of /proc take the pid from their file's name" {
	run -0 trace-histogram --format folded --by pid "$DATA/procstack.txt"
	[ "$(grep -c '1[23].*;xfsaild 1' <<<"$output")" = 2 ]
}

@test "kernel logs: an old trace that was pasted without its head is one stack" {
	log ' [<ffffffff81000010>] grow+0x10/0x90' ' [<ffffffff81000110>] ? stale+0x10/0x90' \
		' [<ffffffff81000210>] fill+0x10/0x90' <<<'fill;grow 1'
}
