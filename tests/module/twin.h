/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The body of two modules whose code has the same addresses, when one is loaded
 * in the other's place, but other names and other frame sizes. Writing N to the
 * parameter "run" makes N calls; loading and unloading make one each.
 */
#include <linux/module.h>

#include "knownpaths.h"

static noinline void TWIN_CALLER(void)
{
	char padding[TWIN_PADDING];

	barrier_data(padding);
	kp_target();
}

static int twin_run(const char *text, const struct kernel_param *param)
{
	unsigned int calls;

	if (kstrtouint(text, 10, &calls))
		return -EINVAL;

	while (calls--)
		TWIN_CALLER();
	return 0;
}

static bool last_words;
module_param(last_words, bool, 0);

static noinline void twin_last_words(void)
{
	barrier();
}

/*
 * This runs when the kernel no longer knows the module's code. ftrace has let go
 * of it without unhooking it, so a hook here may lead to the freed trampoline of
 * any tracer that has just been stopped. Hence the call is made only on request.
 */
static notrace void twin_free(void *unused)
{
	if (last_words)
		twin_last_words();
}

static const struct kernel_param_ops twin_ops = { .set = twin_run, .free = twin_free };
module_param_cb(run, &twin_ops, NULL, 0200);

static int __init twin_init(void)
{
	kp_target();
	return 0;
}
module_init(twin_init);

static void __exit twin_exit(void)
{
	kp_target();
}
module_exit(twin_exit);

MODULE_DESCRIPTION("One of two modules that take each other's place");
MODULE_LICENSE("GPL");
