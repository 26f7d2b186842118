# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the tool's tests may need of the guest's kernel.

needs_tracer() {
	[ -d /sys/kernel/tracing/callpath ] || skip 'this kernel has no callpath tracer'
}

# Frame pointers do not lead from a kprobe to the caller of its function.
has_orc() {
	grep -q ' unwind_module_init$' /proc/kallsyms
}

needs_orc() {
	has_orc || skip 'this kernel has no ORC unwinder'
}

has_btf() {
	[ -e /sys/kernel/btf/vmlinux ]
}

needs_btf() {
	has_btf || skip 'this kernel has no BTF'
}

# Our kernels have DWARF if they have BTF.
needs_vmlinux() {
	[ -f "$KERNEL_FILES/vmlinux" ] || skip 'there is no vmlinux for this kernel'
	has_btf || skip 'this kernel has no debug information'
}
