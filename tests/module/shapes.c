// SPDX-License-Identifier: GPL-2.0
/*
 * Paths of a chosen depth, and in a chosen number.
 */
#include <linux/compiler.h>
#include <linux/errno.h>
#include <linux/sched.h>

#include "knownpaths.h"

#define DEPTH_MAX	300
#define FAN_LEVELS	4
#define FAN_PATHS_MAX	10000
#define DEEP_FAN_DEPTH	120

static noinline void kp_recurse(unsigned int depth)
{
	if (depth > 1)
		kp_recurse(depth - 1);
	else
		kp_target();
	barrier();
}

/* kp_target() under @depth frames of kp_recurse(). */
int kp_deep(unsigned int calls, unsigned int depth)
{
	if (!depth || depth > DEPTH_MAX)
		return -EINVAL;

	while (calls--)
		kp_recurse(depth);
	return 0;
}

/* The asm differs each time, so that the call sites stay apart. */
#define CALL_SITE(digit)					\
	case digit:						\
		kp_branch(path / 10, levels - 1, depth);	\
		asm volatile("/* " #digit " */" ::: "memory");	\
		break

/* Each decimal digit of @path picks a call site. */
static noinline void kp_branch(unsigned int path, unsigned int levels, unsigned int depth)
{
	if (!levels) {
		if (depth)
			kp_recurse(depth);
		else
			kp_target();
		return;
	}

	switch (path % 10) {
	CALL_SITE(0);
	CALL_SITE(1);
	CALL_SITE(2);
	CALL_SITE(3);
	CALL_SITE(4);
	CALL_SITE(5);
	CALL_SITE(6);
	CALL_SITE(7);
	CALL_SITE(8);
	CALL_SITE(9);
	}
}

/* Go round @paths paths of one depth, in an order that defeats prediction. */
static __always_inline int fan(unsigned int calls, unsigned int paths, unsigned int depth)
{
	unsigned int path = 0;

	if (!paths || paths > FAN_PATHS_MAX)
		return -EINVAL;

	while (calls--) {
		kp_branch(path, FAN_LEVELS, depth);
		path = (path + 7919) % paths;
	}
	return 0;
}

noinline int kp_fan(unsigned int calls, unsigned int paths)
{
	return fan(calls, paths, 0);
}

/* These paths share their inner frames: they are small in a table, and large as text. */
int kp_deep_fan(unsigned int calls, unsigned int paths)
{
	return fan(calls, paths, DEEP_FAN_DEPTH);
}
