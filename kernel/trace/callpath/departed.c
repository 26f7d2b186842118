// SPDX-License-Identifier: GPL-2.0
/*
 * The functions of modules that have gone while the tracer ran.
 *
 * The ring buffer holds addresses, and the next module often gets the same
 * ones. And ftrace's filter holds addresses, so it forgets a module that goes.
 */
#include <linux/rculist.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "callpath.h"

/* Beyond this, an instance forgets those that went first. */
#define DEPARTED_BYTES_MAX	SZ_8M

struct departed_function {
	unsigned long	start;
	const char	*name;
	unsigned int	size;
	bool		traced;
};

/**
 * struct departed - a module's code, or its init code
 * @list: in the instance, oldest first; RCU for the printing of entries
 * @rcu: for freeing
 * @bytes: the size of this, with the names that follow @functions
 * @stream: the ring buffer's start time, which changes with its clock
 * @time: when the code went, by that clock
 * @low: the lowest address in @functions
 * @high: just above the highest
 * @module: the module's name
 * @nr_functions: the length of @functions
 * @functions: in no order
 */
struct departed {
	struct list_head		list;
	struct rcu_head			rcu;
	size_t				bytes;
	u64				stream;
	u64				time;
	unsigned long			low;
	unsigned long			high;
	char				module[MODULE_NAME_LEN];
	unsigned int			nr_functions;
	struct departed_function	functions[];
};

static void forget(struct callpath *cp, struct departed *code)
{
	cp->departed_bytes -= code->bytes;
	list_del_rcu(&code->list);
	kvfree_rcu(code, rcu);
}

void callpath_forget_departed(struct callpath *cp)
{
	struct departed *code, *next;

	list_for_each_entry_safe(code, next, &cp->departed, list)
		forget(cp, code);
}

static struct departed *copy_functions(struct module *mod, bool init_only)
{
	struct callpath_function function;
	size_t nr = 0, name_bytes = 0;
	struct departed_function *to;
	struct departed *code;
	unsigned int i;
	char *names;

	for (i = 0; callpath_module_function(mod, &i, &function);) {
		if (!init_only || within_module_init(function.start, mod)) {
			name_bytes += strlen(function.name) + 1;
			nr++;
		}
	}

	code = nr ? kvzalloc(struct_size(code, functions, nr) + name_bytes, GFP_KERNEL) : NULL;
	if (!code)
		return NULL;

	code->bytes = struct_size(code, functions, nr) + name_bytes;
	code->low = ULONG_MAX;
	strscpy(code->module, mod->name, sizeof(code->module));
	names = (char *)&code->functions[nr];

	for (i = 0; callpath_module_function(mod, &i, &function);) {
		if (init_only && !within_module_init(function.start, mod))
			continue;

		to = &code->functions[code->nr_functions++];
		*to = (struct departed_function) { function.start, names, function.size };
		names += sprintf(names, "%s", function.name) + 1;
		code->low = min(code->low, to->start);
		code->high = max(code->high, to->start + to->size);
	}
	return code;
}

static unsigned long hook_of(unsigned long start, unsigned int size)
{
	return ftrace_location_range(start, start + size - 1);
}

static struct ftrace_hash *filter_of(struct ftrace_ops *ops)
{
	return rcu_dereference_protected(ops->func_hash->filter_hash,
					 lockdep_is_held(&ops->func_hash->regex_lock));
}

static void mark_traced(struct departed *code, struct ftrace_ops *ops)
{
	struct departed_function *function;
	unsigned long hook;
	int i;

	mutex_lock(&ops->func_hash->regex_lock);
	for (i = 0; i < code->nr_functions; i++) {
		function = &code->functions[i];
		hook = hook_of(function->start, function->size);
		function->traced = hook && ftrace_lookup_ip(filter_of(ops), hook);
	}
	mutex_unlock(&ops->func_hash->regex_lock);
}

/* The module, or with @init_only its init code, is about to go. */
void callpath_module_departs(struct callpath *cp, struct module *mod, bool init_only)
{
	struct array_buffer *array = &cp->tr->array_buffer;
	struct departed *code = copy_functions(mod, init_only);

	if (!code)
		return;

	code->stream = array->time_start;
	code->time = ring_buffer_time_stamp(array->buffer);
	if (!init_only)
		mark_traced(code, cp->tr->ops);

	while (cp->departed_bytes > DEPARTED_BYTES_MAX)
		forget(cp, list_first_entry(&cp->departed, struct departed, list));

	cp->departed_bytes += code->bytes;
	list_add_tail_rcu(&code->list, &cp->departed);
}

/* ftrace leaves a zero in the filter for each function that went, until it is cleared. */
static bool filter_has_lost_functions(struct ftrace_ops *ops)
{
	struct ftrace_func_entry *entry;
	struct ftrace_hash *filter;
	bool lost = false;
	int i;

	mutex_lock(&ops->func_hash->regex_lock);
	filter = filter_of(ops);
	for (i = 0; i < 1 << filter->size_bits; i++) {
		hlist_for_each_entry(entry, &filter->buckets[i], hlist)
			lost |= !entry->ip;
	}
	mutex_unlock(&ops->func_hash->regex_lock);
	return lost;
}

/* The hook of the next function named @name, from symbol *@i on; or 0. */
static unsigned long next_hook_named(struct module *mod, unsigned int *i, const char *name)
{
	struct callpath_function function;

	while (callpath_module_function(mod, i, &function)) {
		if (!strcmp(function.name, name))
			return hook_of(function.start, function.size);
	}
	return 0;
}

/* The hook in @mod of the function that has the place of the @nth in @code. */
static unsigned long successor_hook(struct module *mod, const struct departed *code, int nth)
{
	const char *name = code->functions[nth].name;
	unsigned long hook = 0;
	unsigned int next = 0;
	int i;

	for (i = 0; i <= nth; i++) {
		if (!strcmp(code->functions[i].name, name))
			hook = next_hook_named(mod, &next, name);
	}
	return hook;
}

static int trace_again(struct departed *code, struct module *mod, struct ftrace_ops *ops)
{
	unsigned long *hooks = kvcalloc(code->nr_functions, sizeof(*hooks), GFP_KERNEL);
	int nr = 0, ret = 0;
	int i;

	if (!hooks)
		return -ENOMEM;

	for (i = 0; i < code->nr_functions; i++) {
		if (!code->functions[i].traced)
			continue;

		code->functions[i].traced = false;
		hooks[nr] = successor_hook(mod, code, i);
		nr += !!hooks[nr];
		cond_resched();
	}

	if (nr && filter_has_lost_functions(ops))
		ret = ftrace_set_filter_ips(ops, hooks, nr, 0, 0);
	kvfree(hooks);
	return ret;
}

/* A module is about to run: trace in it what was traced when it was last loaded. */
void callpath_module_returns(struct callpath *cp, struct module *mod)
{
	struct departed *code;

	list_for_each_entry_reverse(code, &cp->departed, list) {
		if (strcmp(code->module, mod->name))
			continue;

		if (trace_again(code, mod, cp->tr->ops))
			pr_warn("callpath: Could not trace %s again\n", mod->name);
		break;
	}
}

/**
 * callpath_print_departed - print an address whose code has gone since
 * @iter: has the entry that holds the address
 * @s: where to print, or NULL just to ask
 * @ip: the address
 * @flags: as for seq_print_ip_sym()
 *
 * Return: whether it is such an address.
 */
bool callpath_print_departed(struct trace_iterator *iter, struct trace_seq *s, unsigned long ip,
			     unsigned long flags)
{
	const struct departed_function *function = NULL;
	struct callpath *cp = iter->tr->callpath;
	struct departed *code;
	int i;

	if (!cp)
		return false;

	rcu_read_lock();
	list_for_each_entry_rcu(code, &cp->departed, list) {
		if (ip < code->low || ip >= code->high || iter->ts > code->time ||
		    code->stream != iter->tr->array_buffer.time_start)
			continue;

		for (i = 0; i < code->nr_functions && !function; i++) {
			if (ip - code->functions[i].start < code->functions[i].size)
				function = &code->functions[i];
		}
		if (function)
			break;
	}

	if (function && s) {
		trace_seq_puts(s, function->name);
		if (flags & TRACE_ITER_SYM_OFFSET)
			trace_seq_printf(s, "+%#lx/%#x [%s]", ip - function->start, function->size,
					 code->module);
		if (flags & TRACE_ITER_SYM_ADDR)
			trace_seq_printf(s, " <%016lx>", ip);
	}
	rcu_read_unlock();
	return function;
}
