/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Everything that differs between Linux 6.12 and 6.1.
 */
#ifndef _CALLPATH_COMPAT_H
#define _CALLPATH_COMPAT_H

#include <linux/version.h>

#if LINUX_VERSION_MAJOR == 6 && LINUX_VERSION_PATCHLEVEL == 1

#include <linux/objtool.h>

#define KMALLOC_ENTRY_POINTS			\
	"__kmalloc",				\
	"__kmalloc_node",			\
	"__kmalloc_node_track_caller",		\
	"kmalloc_trace",			\
	"kmalloc_node_trace",			\
	"kmalloc_large",			\
	"kmalloc_large_node"

#define ORC_TYPE_CALL		UNWIND_HINT_TYPE_CALL
#define ORC_TYPE_REGS		UNWIND_HINT_TYPE_REGS
#define orc_entry_stops(orc)	((orc)->sp_reg == ORC_REG_UNDEFINED)
#define orc_entry_ends(orc)	((orc)->end)
#define orc_entry_signal(orc)	((orc)->type != ORC_TYPE_CALL)

#define ftrace_regs_get_stack_pointer(fregs)	kernel_stack_pointer(&(fregs)->regs)
#define ftrace_regs_get_frame_pointer(fregs)	frame_pointer(&(fregs)->regs)

#define trace_text_delta(tr)	((void)(tr), 0)

#define DEFINE_TRIGGER_OPS(name)						\
static struct event_trigger_ops *name##_ops(char *cmd, char *param)		\
{										\
	static struct event_trigger_ops ops = {					\
		.trigger = name, .print = name##_print, .free = name##_free,	\
	};									\
										\
	return &ops;								\
}

#define TRIGGER_OPS(name)	.get_trigger_ops = name##_ops

#else

#define KMALLOC_ENTRY_POINTS			\
	"__kmalloc_noprof",			\
	"__kmalloc_node_noprof",		\
	"__kmalloc_node_track_caller_noprof",	\
	"__kmalloc_cache_noprof",		\
	"__kmalloc_cache_node_noprof",		\
	"__kmalloc_large_noprof",		\
	"__kmalloc_large_node_noprof"

#define orc_entry_stops(orc)	((orc)->type <= ORC_TYPE_END_OF_STACK)
#define orc_entry_ends(orc)	((orc)->type == ORC_TYPE_END_OF_STACK)
#define orc_entry_signal(orc)	((orc)->signal)

#define trace_text_delta(tr)	((tr)->text_delta)

#define DEFINE_TRIGGER_OPS(...)
#define TRIGGER_OPS(name)	.trigger = name, .print = name##_print, .free = name##_free

#endif

#endif /* _CALLPATH_COMPAT_H */
