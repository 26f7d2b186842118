// SPDX-License-Identifier: GPL-2.0
/*
 * The comings and goings of modules.
 */
#include <linux/module.h>

#include "callpath.h"

/*
 * Find the module's next function, from symbol *@i on. Call this from a module
 * notifier or with preemption off.
 */
bool callpath_module_function(struct module *mod, unsigned int *i,
			      struct callpath_function *function)
{
	struct mod_kallsyms *kallsyms = rcu_dereference_raw(mod->kallsyms);
	const Elf_Sym *sym;

	while (*i < kallsyms->num_symtab) {
		sym = &kallsyms->symtab[(*i)++];
		if (ELF_ST_TYPE(sym->st_info) != STT_FUNC || sym->st_shndx == SHN_UNDEF ||
		    !sym->st_size)
			continue;

		function->name = kallsyms->strtab + sym->st_name;
		function->start = kallsyms_symbol_value(sym);
		function->size = sym->st_size;
		return true;
	}
	return false;
}

static int is_module_frame(const struct callpath_node *node, void *mod)
{
	return node->type == CALLPATH_FRAME && within_module(node->key, mod);
}

static int callpath_module_notify(struct notifier_block *nb, unsigned long action, void *mod)
{
	struct callpath *cp;

	callpath_lock();
	list_for_each_entry(cp, &callpath_instances, list) {
		if (!cp->tracing)
			continue;

		if (action == MODULE_STATE_COMING)
			callpath_module_returns(cp, mod);
		else
			callpath_module_departs(cp, mod, action == MODULE_STATE_LIVE);
	}

	/*
	 * Name its frames while we can, and forget their rules. It is no longer
	 * live by now, so walk.c adds no more of them.
	 */
	if (action == MODULE_STATE_GOING)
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
