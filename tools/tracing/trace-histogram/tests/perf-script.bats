#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What "perf script" prints with -F and other options, padded as perf pads it.

load helpers

# frame ADDRESS [TEXT]: a line of a call chain.
frame() { printf '\t%16s%s\n' "$1" "${2:+ $2}"; }

# chains HEAD [TRAILER]: three samples under a head that printf's HEAD makes.
chains()
{
	local leaf

	for leaf in 'a10 fill' 'a18 fill' 'b20 drain'; do
		printf '%b\n' "$1"
		frame "${leaf% *}" "${leaf#* }${OBJECT- (/bin/pump)}"
		frame 1400 "main${OBJECT- (/bin/pump)}"
		printf '%b\n' "${2:-}"
	done
}

# flat HEAD [TRAILER]: three samples without a call chain.
flat()
{
	local leaf

	for leaf in '401010 fill' '401018 fill' 'ffffffff81000020 drain'; do
		printf '%b %16s %s%b\n' "$1" "${leaf% *}" "${leaf#* }${OBJECT- (/bin/pump)}" "${2:-}"
	done
}

# Each line: a head, then the task's name, the pid and the period that it gives.
HEADS='|||
pump |pump||
cc1    4410 |cc1|4410|
   4410 ||4410|
   4410/4411    ||4410|
[003] |||
tmux: server    4410 |tmux: server|4410|
worker 2 |worker 2||
worker 2    4410 [003] |worker 2|4410|
pump     250000 |pump||250000
    250000 |||250000
    250000 cycles:u: |||250000
cycles: |||
pump cycles: |pump||
pump     250000 cycles: |pump||250000
worker 2    4410 cycles: |worker 2|4410|
  100.000001: |||
pump    4410 [003] KGg     100.000001:          7 cycles: |pump|4410|7
pump    4410 [003] 2025-03-03 10:00:00.000001   100.000001: cycles: |pump|4410|
    pump    4410   3   100.000001: cycles: |pump|4410|
VM: 4242 VCPU:001 pump    4410   100.000001: cycles: |pump|4410|
mix 2.0: out    4410 [003]   100.000001:     250000 cycles: |mix 2.0: out|4410|250000
mix 2.0:    4410     250000 cycles: |mix 2.0:|4410|250000
a 1.000000: b:    4410   100.000001: cycles: |a 1.000000: b:|4410|
job 12 run:    4410   100.000001: cycles: |job 12 run:|4410|
#1 decoder    4410 |#1 decoder|4410|
# 2    4410   100.000001: cycles: |# 2|4410|
<= y    4410   100.000001: cycles: |<= y|4410|'

# every_head MAKER CALLER: the samples of MAKER read right under each of the heads.
every_head()
{
	local head comm pid period

	while IFS='|' read -r head comm pid period; do
		echo "head: '$head'"
		"$1" "$head" >input
		printf '%s\n' "$2fill 2" "$2drain 1" | folds_to input
		trace-histogram --format json --by comm,pid input >report
		[ "$(jq -r '.paths[0] | "\(.comm // "")|\(.pid // "")"' report)" = "$comm|$pid" ]
		[ -z "$period" ] ||
			printf '%s\n' "$2fill $((2 * period))" "$2drain $period" | folds_to --weight period input
	done <<<"$HEADS"
}

@test "perf script: any columns above a call chain" { every_head chains 'main;'; }
@test "perf script: the same without objects" { OBJECT='' every_head chains 'main;'; }
@test "perf script: any columns before a lone frame" { every_head flat ''; }
@test "perf script: a lone frame without its object" { OBJECT='' every_head flat ''; }

TRAILERS=(
	' ABI:2    AX:0x0    BX:0x7f0000001000 '
	' 0x401010/0x401200/P/-/-/3/COND/-  0x4011f0/0x401000/M/-/-/1/RET/- '
	' fill+0x10/main+0x20/P/-/-/3/COND/- '
	' ilen: 3 insn: 48 39 c8'
	' insn: c3\t\tret'
	'       1a3f42c80'
	'       100200300 4K 2M'
	' N/A'
	' \t IPC: 0.50 (10/20) '
	'\n|12          total += x;\n'
)

@test "perf script: the fields behind the frames are no frames" {
	for OBJECT in ' (/bin/pump)' ''; do
		for head in 'pump    4410   100.000001: cycles: ' '   4410 ' ''; do
			for trailer in "${TRAILERS[@]}"; do
				echo "'$OBJECT' '$head' '$trailer'"
				chains "$head" "$trailer" >input
				printf 'main;fill 2\nmain;drain 1\n' | folds_to input
				flat "$head" "$trailer" >input
				printf 'fill 2\ndrain 1\n' | folds_to input
			done
		done
	done
}

@test "perf script: the fields before a lone frame are not taken for it" {
	for OBJECT in ' (/bin/pump)' ''; do
		for fields in "    7f0000001000 table${OBJECT:+ (//anon)}" 'ffff888100001000' \
			'    7f0000001000      1e05080021 |OP LOAD|LVL L1 hit|SNP None|TLB N/A              87' \
			'  call                  ' 'ptr=0x10 bytes_req=64' 'NR 0 (3, 7ffd1000, 200)' ' /a.slice'; do
			echo "'$OBJECT' '$fields'"
			flat "pump    4410   100.000001: mem:loads: $fields" >input
			printf 'fill 2\ndrain 1\n' | folds_to input
		done
	done
}

@test "perf script: addresses alone" {
	for head in '' '   4410 ' 'pump    4410   100.000001: cycles: '; do
		for trailer in '' '       1a3f42c80'; do
			for leaf in 401010 401010 a20; do
				echo "$head"; frame $leaf; frame 7f0000001000; echo "$trailer"
			done >input
			printf '0x7f0000001000;%s\n' '0x401010 2' '0xa20 1' | folds_to input
		done
		printf "$head %16s\n" 401010 401010 40102a >input
		printf '0x401010 2\n0x40102a 1\n' | folds_to input
	done
}

@test "perf script: source lines" {
	for place in 'pump.c:12' 'my dir/pump.c:12' '??:0' 'pump[a10]' '[kernel.kallsyms][ffffffff81000020]' \
		'fill+16'; do
		for OBJECT in ' (/bin/pump)' ''; do
			for head in 'pump    4410   100.000001: cycles: ' ''; do
				echo "'$place' '$OBJECT' '$head'"
				chains "$head" | sed "/^\t/a\\  $place" >input
				printf 'main;fill 2\nmain;drain 1\n' | folds_to input
				flat "$head" "\n  $place ilen: 2" >input
				printf 'fill 2\ndrain 1\n' | folds_to input
			done
		done
	done
	{
		echo 'pump    4410   100.000001: cycles: '
		frame a10 'clamp+0x4'; echo '  util.h:14 (inlined)'
		frame a10 'fill+0x4 (/bin/pump)'; echo '  pump.c:12'
	} >input
	run -0 trace-histogram --format json input
	[ "$(jq -c '[.paths[].frames[] | [.name, .inlined]]' <<<"$output")" = '[["clamp",true],["fill",null]]' ]
}

@test "perf script: a deferred user stack joins every sample that waits for it" {
	sample() { echo "pump $1   100.000001: cycles: "; frame ffffffff81000010 "$2"; frame "$3" '(cookie)'; echo; }
	user() { echo "pump $1   100.000002: DEFERRED CALLCHAIN [cookie: $2]"; frame 401010 "$3"; echo; }
	{
		sample 11 vfs_read 100000007
		sample 12 vfs_write 200000007
		sample 11 copy_page 100000007
		sample 13 do_exit 200000008
		user 12 200000007 write
		user 11 100000007 read
		user 14 300000001 sleep
	} >input
	folds_to input <<-END
		read;copy_page 1
		do_exit 1
		read;vfs_read 1
		write;vfs_write 1
		# truncated=1
	END
}

@test "perf script: metrics and other records are no samples" {
	{
		echo 'pump    4410   100.000000: PERF_RECORD_COMM exec: pump:4410/4410'
		chains 'pump    4410   100.000001: cycles: ' '\npump    4410   100.000001: \tmetric:    0.50  insn per cycle'
	} >input
	printf 'main;fill 2\nmain;drain 1\n' | folds_to input
	{ echo 'pump    4410 PERF_RECORD_LOST lost 5'; chains 'pump    4410 '; } >input
	printf 'main;fill 2\nmain;drain 1\n# lost=5\n' | folds_to input
}

@test "perf script: padding that a paste has changed" {
	for edit in 's/^ //' 's/^/ /'; do
		flat '' | sed "$edit" >input
		printf 'fill 2\ndrain 1\n' | folds_to input
	done
	OBJECT='' flat 'pump    4410   100.000001: ' | tr -s ' ' >input
	printf 'fill 2\ndrain 1\n' | folds_to input
	for _ in 1 2; do echo; frame 401010; frame 401200; echo; done | expand >input
	echo '0x401200;0x401010 2' | folds_to input
}
