// SPDX-License-Identifier: GPL-2.0
#include "model/noise.h"

static const char *const tracer_prefixes[] = {
	"trace_event_raw_event_", "ftrace_raw_event_", "__traceiter_", "perf_trace_",
	"__bpf_trace_", "bpf_trace_run", "bpf_trampoline_", "__probestub_", "ftrace_trampoline",
	"perf_call_bpf_", "trace_call_bpf", "kprobe_multi_link_",
	"ftrace_profile_enter", "trace_buffer_unlock_commit", "__SCT__tp_func_",
	"do_trace_event_raw_event_", "do_perf_trace_", "kprobe_multi_link_",
};

static const char *const tracer_names[] = {
	/* The function tracers. */
	"function_stack_trace_call", "function_trace_call", "ftrace_call", "ftrace_caller",
	"ftrace_regs_call", "ftrace_regs_caller", "ftrace_graph_call", "ftrace_graph_caller",
	"ftrace_graph_func", "ftrace_ops_list_func", "arch_ftrace_ops_list_func",
	"__ftrace_ops_list_func", "ftrace_ops_assist_func", "ftrace_ops_no_ops", "ftrace_pid_func",
	"ftrace_common", "function_trace_probe_call", "ftrace_stacktrace",
	"ftrace_stacktrace_count", "return_to_handler", "[FTRACE TRAMPOLINE]",
	"function_args_trace_call", "function_no_repeats_trace_call",
	"function_stack_no_repeats_trace_call", "function_graph_enter", "function_graph_enter_regs",
	"ftrace_return_to_handler",
	/* Taking the stack. */
	"__ftrace_trace_stack", "ftrace_trace_stack", "__trace_stack", "trace_dump_stack",
	/* Events and their triggers. */
	"trace_event_buffer_commit", "ftrace_event_buffer_commit", "event_triggers_call",
	"event_triggers_post_call", "event_hist_trigger", "action_trace", "hist_trigger_actions",
	"stacktrace_trigger", "stacktrace_count_trigger", "perf_tp_event",
	"ftrace_syscall_enter", "ftrace_syscall_exit", "perf_syscall_enter", "perf_syscall_exit",
	/* Probes. */
	"kprobe_trace_func", "__kprobe_trace_func", "kprobe_perf_func", "kprobe_dispatcher",
	"kprobe_ftrace_handler", "kretprobe_trace_func", "kretprobe_perf_func",
	"kretprobe_dispatcher", "kretprobe_rethook_handler", "kretprobe_trampoline",
	"__kretprobe_trampoline", "__kretprobe_trampoline_handler", "rethook_trampoline_handler",
	"arch_rethook_trampoline", "arch_rethook_trampoline_callback", "aggr_pre_handler",
	"opt_pre_handler", "optimized_callback", "fentry_trace_func", "fentry_dispatcher",
	"fprobe_handler", "[unknown/kretprobe'd]", "__fentry_trace_func", "fentry_perf_func",
	"fexit_trace_func", "__fexit_trace_func", "fexit_perf_func", "fexit_dispatcher",
	"__fprobe_handler", "__fprobe_kprobe_handler", "fprobe_entry", "fprobe_fgraph_entry",
	"fprobe_ftrace_entry", "fprobe_return",
	/* The latency tracers. */
	"probe_wakeup", "probe_wakeup_sched_switch", "trace_hardirqs_on", "trace_hardirqs_off",
	"trace_hardirqs_on_caller", "trace_hardirqs_off_caller", "tracer_hardirqs_on",
	"tracer_hardirqs_off", "tracer_preempt_on", "tracer_preempt_off",
};

bool name_is_tracer(const char *name)
{
	/* Without the compiler's ".isra.0" and its like. */
	struct span stem = span_between(name, strchrnul(name, '.'));

	for (size_t i = 0; i < ARRAY_SIZE(tracer_prefixes); i++) {
		if (*name == *tracer_prefixes[i] && span_starts(stem, tracer_prefixes[i]))
			return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(tracer_names); i++) {
		if (*name == *tracer_names[i] && span_is(stem, tracer_names[i]))
			return true;
	}
	return false;
}

static bool address_is_filler(u64 address)
{
	return !address || address == 0x7fffffff || address == 0xffffffff || address == ~0ULL;
}

bool name_is_filler(const char *name)
{
	u64 address;

	return !strcmp(name, "??") ||
	       (span_to_hex(span_of(name), &address) && address_is_filler(address));
}

bool frame_is_noise(const struct frame *frame)
{
	if (!frame->name)
		return !(frame->flags & FRAME_HAS_IMAGE_OFFSET) &&
		       address_is_filler(frame->address);
	return name_is_filler(frame->name) ||
	       (!(frame->flags & FRAME_USER) && name_is_tracer(frame->name));
}

bool name_is_interrupt_entry(const char *name)
{
	return !strncmp(name, "asm_", 4) || !strncmp(name, "el1h_64_", 8);
}

bool name_is_kernel_root(const char *name)
{
	static const char *const prefixes[] = {
		"entry_SYSCALL", "entry_SYSENTER", "entry_INT80", "system_call", "tracesys",
		"ret_from_fork", "child_rip", "secondary_startup_64", "common_startup_64",
		"el0t_64_sync", "el0_sync", "el0_svc_naked", "el0t_32_sync", "ret_fast_syscall",
		"__sys_trace_return", "ret_from_kernel_thread", "start_kernel_thread",
		"ret_from_syscall", "int_ret_from_sys_call",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (span_starts(span_of(name), prefixes[i]))
			return true;
	}
	return false;
}
