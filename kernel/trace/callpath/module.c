// SPDX-License-Identifier: GPL-2.0
/*
 * Modules: their symbols, and what to do when one is loaded or unloaded.
 */
#include <linux/module.h>

#include "callpath.h"

/* Iterate over the functions in @symbols. *@i starts at 0. Return false at the end. */
bool callpath_next_function(const struct mod_kallsyms *symbols, unsigned int *i,
			    struct callpath_function *function)
{
	const Elf_Sym *sym;

	while (*i < symbols->num_symtab) {
		sym = &symbols->symtab[(*i)++];
		if (ELF_ST_TYPE(sym->st_info) != STT_FUNC || sym->st_shndx == SHN_UNDEF ||
		    !sym->st_size)
			continue;

		function->name = symbols->strtab + sym->st_name;
		function->start = kallsyms_symbol_value(sym);
		function->size = sym->st_size;
		return true;
	}
	return false;
}

/*
 * Call @fn with the address of each function named @name in the module that has
 * @ip. The caller must be running that module's code, or hold callpath_lock()
 * while a table has @ip.
 */
void callpath_each_in_module(unsigned long ip, const char *name,
			     int (*fn)(void *data, unsigned long start), void *data)
{
	struct callpath_function function;
	struct module *mod;
	unsigned int i = 0;

	preempt_disable();
	mod = __module_text_address(ip);
	preempt_enable();

	while (mod && callpath_next_function(&mod->core_kallsyms, &i, &function)) {
		if (!strcmp(function.name, name))
			fn(data, function.start);
	}
}

static int is_module_frame(const struct callpath_node *node, void *mod)
{
	return node->type == CALLPATH_FRAME && within_module(node->key, mod);
}

static int callpath_module_notify(struct notifier_block *nb, unsigned long action, void *mod)
{
	struct callpath *cp;

	/* Do not make modprobe wait for a reader while nothing is being counted. */
	if (list_empty_careful(&callpath_instances))
		return NOTIFY_DONE;

	callpath_lock();
	list_for_each_entry(cp, &callpath_instances, list) {
		if (!cp->tracing)
			continue;

		/* The init code is freed once the module is live, or if its init fails. */
		if (action == MODULE_STATE_COMING)
			callpath_module_returns(cp, mod);
		else
			callpath_module_departs(cp, mod, true);
		if (action == MODULE_STATE_GOING)
			callpath_module_departs(cp, mod, false);
	}

	/*
	 * Name the module's frames while we still can, and drop their unwind
	 * rules. It is no longer live, so walk.c adds no more of them.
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
