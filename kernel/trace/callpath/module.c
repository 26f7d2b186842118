// SPDX-License-Identifier: GPL-2.0
/*
 * When a module goes, name its frames while we can, and forget their rules.
 * It is no longer live by now, so walk.c adds no more of them.
 */
#include <linux/module.h>

#include "callpath.h"

static int is_module_frame(const struct callpath_node *node, void *mod)
{
	return node->type == CALLPATH_FRAME && within_module(node->key, mod);
}

static int callpath_module_notify(struct notifier_block *nb, unsigned long action, void *mod)
{
	if (action != MODULE_STATE_GOING)
		return NOTIFY_DONE;

	callpath_lock();
	callpath_retire_matching(is_module_frame, mod);
	callpath_unlock();
	return NOTIFY_OK;
}

static struct notifier_block callpath_module_nb = {
	.notifier_call = callpath_module_notify,
};

static int __init callpath_module_init(void)
{
	return register_module_notifier(&callpath_module_nb);
}
core_initcall(callpath_module_init);
