#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# guests: 7.3:4 7.3-debug:4
# parallel
# weight: 20
# The controls race against hits on CPUs that really run at once, and the counts add up.
#
# Whatever patches code, as starting a tracer or a trigger does, has to stay outside
# race(); see scripts/vm.

load tracer

CPUS=/sys/devices/system/cpu
ROUNDS=12

make_calls() {
	until [ -e /tmp/stop ]; do
		# This fails while the CPU is offline.
		taskset -cp "$1" $BASHPID >/dev/null 2>&1 || true
		for calls in 'fan 3000 50' 'softirq 100' 'task 3000' 'hardirq 100'; do
			echo "$calls" >"$KP/run"
		done
	done
}

# Each round waits for new calls, so that none of them finds the tracer at rest.
repeat() {
	local round calls now

	for ((round = 0; round < ROUNDS; round++)); do
		read -r calls <"$KP/calls"
		while read -r now <"$KP/calls" && [ "$now" = "$calls" ]; do
			sleep 0.01
		done
		"$1" $round
	done
}

# race JOB...: run these functions side by side, while each CPU calls kp_target().
race() {
	local cpu job callers=() jobs=() failed=0

	rm -f /tmp/stop
	: >/tmp/taken
	for cpu in 0 1 2 3; do
		(trap - DEBUG && make_calls $cpu) 3>&- &
		callers+=($!)
	done
	for job; do
		(trap - DEBUG && repeat "$job") 3>&- &
		jobs+=($!)
	done

	for job in "${jobs[@]}"; do
		wait "$job" || failed=1
	done
	: >/tmp/stop
	for job in "${callers[@]}"; do
		wait "$job" || failed=1
	done
	return $failed
}

drain() {
	if (($1 % 2)); then
		print_raw <callpath/paths_raw
	else
		cat callpath/paths_pipe
	fi >>/tmp/taken
}

resize() {
	echo $((256 << $1 % 3)) >callpath/size_kb
	echo $((64 + $1)) >callpath/max_depth
}

replug() {
	echo 0 >$CPUS/cpu$(($1 % 3 + 1))/online
	echo 1 >$CPUS/cpu$(($1 % 3 + 1))/online
}

switch_settings() {
	local modes=(none call id stack)

	echo "${modes[$1 % 4]}" >callpath/record
	echo $(($1 % 3 == 0)) >callpath/verify
	echo $(($1 % 2)) >callpath/cost
}

look() {
	cat callpath/{paths,stats,used_kb,cost,size_kb,max_depth,record,timer} >/dev/null
}

# KCSAN needs about a hundred readings to notice a race on a path's count.
look_often() {
	look
	has_option KCSAN || return 0
	for _ in {1..50}; do
		read -r <callpath/stats
	done
}

clear_counts() {
	: >callpath/paths
}

# Each call that the module has made is in the table, or was taken from it, once.
all_counted() {
	local calls

	calls=$(<"$KP/calls")
	stop_and_read_stats
	check "${STATS[dropped]} ${STATS[missed]} ${STATS[mismatches]}" = "0 0 0"
	check "$(listed /tmp/taken)" -eq "${STATS[taken]}"
	check $(($(counted kp_target) + $(fold /tmp/taken | hits_of kp_target))) -eq "$calls"
	echo "# $calls calls" >&3
}

@test "drains and readers" {
	# A reading goes through all of a table's buckets.
	echo 256 >callpath/size_kb
	start kp_target
	race drain look_often
	all_counted
}

@test "resizes and drains" {
	start kp_target id
	race resize drain
	all_counted
}

@test "among resizes and drains, each id entry names the path that was counted" {
	! has_option KASAN || skip 'reading so many entries takes minutes under KASAN'
	mkdir instances/ids
	cd instances/ids
	echo 0 >options/overwrite
	echo 8192 >buffer_size_kb
	start kp_target id
	race resize drain
	all_counted

	cat callpath/paths >>/tmp/taken
	fold /tmp/taken >/tmp/counted
	trace-cmd extract -B ids -o /tmp/ids.dat >/dev/null 2>&1
	fold /tmp/ids.dat >/tmp/written
	# Once a buffer is full, a path has fewer entries than hits.
	awk '{ hits = $NF; sub(/ [0-9]+$/, "") } NR == FNR { counted[$0] = hits; next }
		hits > counted[$0] { print; wrong = 1 } END { exit wrong }' /tmp/{counted,written}
	written=$(hits_of kp_target </tmp/written)
	check "$written" -gt 10000
	check "${STATS[unwritten]}" -eq $(($(<"$KP/calls") - written))
}

@test "hotplug, with resizes, drains and changes of the settings" {
	echo 0 >$CPUS/cpu3/online
	start kp_target
	echo 1 >$CPUS/cpu3/online
	race replug resize drain switch_settings look
	all_counted
}

@test "clears leave counters and paths in step" {
	start kp_target
	race clear_counts resize drain replug
	stop_and_read_stats
	check "$(listed callpath/paths)" -eq "${STATS[held]}"
	check "${STATS[hits]}" -gt 0
	check "${STATS[hits]}" -lt "$(<"$KP/calls")"
}

@test "no hit comes after tracing is switched off" {
	pause() {
		local before

		stop_and_read_stats
		before=${STATS[hits]}
		stop_and_read_stats
		check "${STATS[hits]}" -eq "$before"
		echo 1 >tracing_on
	}

	start kp_target
	race pause resize
	check "$(counted kp_target)" -gt 0
}

@test "a trigger, the timer and the tracer share tables that are drained" {
	retime() {
		local modes=(all one off)

		echo "${modes[$1 % 3]}" >callpath/timer
		echo $((50 + $1)) >callpath/timer_hz
	}
	write_and_drain() {
		kp variable 100 777
		drain "$1"
	}

	start kp_target
	echo 'callpath:weight=bytes_req if bytes_req == 777' >events/kmem/kmalloc/trigger
	race retime write_and_drain resize
	echo off >callpath/timer
	echo '!callpath' >events/kmem/kmalloc/trigger

	cat callpath/paths_pipe >>/tmp/taken
	stop_and_read_stats
	check "$(listed /tmp/taken)" -eq "${STATS[hits]}"
	check "$(grep ' hits: kmem:kmalloc' /tmp/taken | listed)" -eq $((ROUNDS * 100))
	check "$(grep -E ' hits: (kp_target|kmem:kmalloc)' /tmp/taken | listed)" -eq "$(<"$KP/calls")"
	check "$(grep ' hits: timer' /tmp/taken | listed)" -gt 0
}

@test "KCSAN has watched these races" {
	needs_option KCSAN
	check "$(sed -n 's/^setup_watchpoints: //p' /sys/kernel/debug/kcsan)" -gt 10000
}
