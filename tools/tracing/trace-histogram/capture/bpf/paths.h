/* SPDX-License-Identifier: GPL-2.0 */
/* Moving the program's counts into the model. */
#ifndef CAPTURE_BPF_PATHS_H
#define CAPTURE_BPF_PATHS_H

#include "capture/bpf/loader.h"
#include "capture/repeats.h"

struct paths {
	struct session *session;
	const struct hooks *hooks;
	const struct loader *loader;
	struct repeats repeats;
	u64 hits;			/* all that have been taken */
	u64 mapped_ns;			/* users' mappings are known up to then; newer paths wait */

	/* Private. */
	struct measures *taken;		/* by path, or by CPU and path: what the model has already */
	u32 named_epoch;		/* the kernel's symbols are those of this epoch */
};

void paths_init(struct paths *paths, struct session *session, const struct hooks *hooks,
		const struct loader *loader);
/* Have modules come or gone since the last paths_take()? Their names may soon be lost. */
bool paths_modules_changed(const struct paths *paths);

enum take {
	TAKE_USER,	/* as the next, but only paths with user frames */
	TAKE_NAMED,	/* not the hits that follow a module's coming during the call */
	TAKE_ALL,
};

/* Add what table @half has counted since the last time. Programs may be running. */
void paths_take(struct paths *paths, u32 half, enum take which);
/* Empty that table, which no program may be using, and which has just been taken. */
void paths_clear(struct paths *paths, u32 half);
void paths_release(struct paths *paths);

#endif /* CAPTURE_BPF_PATHS_H */
