#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# guests: 6.12:2
# Paths that begin at a probe, or lead through one.

load tracer

# probe NAME DEFINITION: a dynamic event in the group "probes", with the trigger.
probe() {
	echo "${2%% *}:probes/$1 ${2#* }" >>"$TRACING/dynamic_events" || return
	echo callpath >"events/probes/$1/trigger"
}

@test "each kind of probe's paths start at the probed code, whatever its name" {
	mkdir instances/probes
	cd instances/probes
	probe named 'p uprobe_mmap'
	probe entry 'p kp_target'
	probe return 'r kp_middle'
	! has_option FPROBE_EVENTS || probe fentry 'f kp_outer'
	! has_option FPROBE_EVENTS || probe fexit 'f kp_task%return'
	kp task 3
	/bin/true
	fold callpath/paths | tee /tmp/folded

	check "$(hits_of ';uprobe_mmap;probes:named' </tmp/folded)" -gt 0
	check "$(hits_of 'kp_outer;(kp_middle;)?kp_target;probes:entry' </tmp/folded)" -eq 3
	check "$(hits_of ';kp_outer;probes:return' </tmp/folded)" -eq 3
	has_option FPROBE_EVENTS || return 0
	check "$(hits_of 'kp_task;kp_outer;probes:fentry' </tmp/folded)" -eq 1
	check "$(hits_of ';kp_write;probes:fexit' </tmp/folded)" -eq 1
}

# The hits of all probes in kp_outer() came by the module's path, and are at least so many.
all_by_kp_task() {
	stop_and_read_stats
	fold callpath/paths | tee /tmp/folded
	check "${STATS[hits]}" -ge "$1"
	check "$(hits_of "$SYSCALL;.*;kp_write;kp_task;kp_outer;probes:[a-z0-9]*" </tmp/folded)" \
		-eq "${STATS[hits]}"
	all_verified
}

@test "a kprobe on any instruction has the whole path, as a breakpoint and optimized" {
	is_optimized() { grep -q OPTIMIZED /sys/kernel/debug/kprobes/list; }

	needs_option CALLPATH_ORC
	mkdir instances/probes
	cd instances/probes
	echo 1 >callpath/verify

	# The kernel refuses the offsets that are within an instruction.
	echo 0 >/proc/sys/debug/kprobes-optimization
	offsets=()
	for offset in {5..24}; do
		! probe "at$offset" "p kp_outer+$offset" 2>/dev/null || offsets+=("$offset")
	done
	kp task 1
	all_by_kp_task 4

	for offset in "${offsets[@]}"; do
		echo '!callpath' >"events/probes/at$offset/trigger"
	done
	: >"$TRACING/dynamic_events"
	echo 1 >/proc/sys/debug/kprobes-optimization
	: >callpath/paths
	echo 1 >tracing_on
	probe first "p kp_outer+${offsets[0]}"
	await is_optimized
	kp task 1
	kp task 1
	all_by_kp_task 2
}

@test "a fault in another ftrace user's callback shows that callback" {
	needs_option DEBUG_INFO_BTF
	echo 1 >callpath/verify
	start fixup_exception
	echo "echo task 5 >$KP/run" >/tmp/calls
	bpftrace -e 'kprobe:kp_target { @ = *kptr((uint64 *)0xffffe8ff00000000); }' \
		-c '/bin/sh /tmp/calls'
	stop_and_read_stats
	fold callpath/paths | tee /tmp/folded
	check "${STATS[mismatches]}" -eq 0
	check "$(hits_of "$KNOWN;.*;bpf_prog_[^;]*;.*asm_exc_page_fault;.*" </tmp/folded)" -eq 5
}
