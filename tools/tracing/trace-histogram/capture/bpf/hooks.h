/* SPDX-License-Identifier: GPL-2.0 */
/* Which programs a session needs, where they attach, and with which settings. */
#ifndef CAPTURE_BPF_HOOKS_H
#define CAPTURE_BPF_HOOKS_H

#include "capture/bpf/shared.h"
#include "capture/source.h"
#include "host/release.h"

/*
 * The kernel skips a program while it is already running on that CPU. So if one is
 * preempted, the CPU's other tasks go uncounted until it resumes. Where that can
 * happen, we take a dearer hook that runs with preemption off.
 */
enum hook_kind {
	HOOK_FENTRY,
	HOOK_PROBE,		/* kprobe_multi, on one function */
	HOOK_RAW_EVENT,		/* a tracepoint's arguments */
	HOOK_EVENT,		/* its trace entry */
	HOOK_TIMER,
};

/* What one slot counts. Unused slots have no source. */
struct hook {
	struct event_source *source;
	struct probe *probe;	/* for a function */
	enum hook_kind kind;
};

struct hooks {
	struct settings settings;
	struct hook of_slot[NR_SLOTS];
	unsigned long *multi;	/* the addresses of the functions that share SLOT_MULTI */
	size_t nr_multi;
	size_t max_multi;
	enum preemption preemption;
	bool follows_tasks;
	bool has_user_frames;
};

/* These return NULL, or what stands in the way, as a backend's obstacle() does. */
/* All that needs none of the kernel's symbols. */
const char *hooks_plan(struct hooks *hooks, struct session *session);
const char *hooks_find_addresses(struct hooks *hooks);
/*
 * Give each function a slot of its own, or a place in SLOT_MULTI. fentry is used only if
 * @has_type says that BTF describes the function. This may be called again without it.
 */
const char *hooks_plan_functions(struct hooks *hooks, struct session *session,
				 bool (*has_type)(u32 slot, const char *symbol, void *data),
				 void *data);
void hooks_release(struct hooks *hooks);

#endif /* CAPTURE_BPF_HOOKS_H */
