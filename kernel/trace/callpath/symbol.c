// SPDX-License-Identifier: GPL-2.0
/*
 * The names of subjects and frames.
 */
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/string.h>

#include "callpath.h"

/* Name @ip in @name, of KSYM_SYMBOL_LEN bytes, without revealing the address. */
void callpath_name_address(char *name, unsigned long ip, bool exact)
{
	if (exact)
		sprint_symbol(name, ip);
	else
		sprint_backtrace(name, ip);

	if (str_has_prefix(name, "0x"))
		strscpy(name, "[unknown]", KSYM_SYMBOL_LEN);
}

/* Counts the functions that share a name, in vmlinux or in one module. */
struct namesakes {
	unsigned long	ip;
	unsigned int	all;
	unsigned int	up_to_ip;
};

static void count_namesake(struct namesakes *namesakes, unsigned long start)
{
	namesakes->all++;
	namesakes->up_to_ip += start <= namesakes->ip;
}

static int count_in_vmlinux(void *namesakes, unsigned long start)
{
	if (is_kernel_text(start))
		count_namesake(namesakes, start);
	return 0;
}

static void count_in_module(struct namesakes *namesakes, const char *name)
{
	struct callpath_function function;
	struct module *mod;
	unsigned int i = 0;

	if (!IS_ENABLED(CONFIG_MODULES))
		return;

	preempt_disable();
	mod = __module_text_address(namesakes->ip);
	while (mod && callpath_module_function(mod, &i, &function)) {
		if (!strcmp(function.name, name))
			count_namesake(namesakes, function.start);
	}
	preempt_enable();
}

/*
 * Turn a traced function's @name from "f+0x4/0x20 [m]" into "f module=m sympos=2".
 * @ip is its address, or 0 if its code may have been freed.
 */
static void name_subject(char *name, unsigned long ip)
{
	struct namesakes namesakes = { .ip = ip };
	const char *open = strstr(name, " [");
	char module[MODULE_NAME_LEN] = "";
	size_t len = strcspn(name, "+");

	if (open)
		snprintf(module, sizeof(module), "%.*s", (int)strcspn(open + 2, " ]"), open + 2);
	name[len] = '\0';

	if (ip && open)
		count_in_module(&namesakes, name);
	else if (is_kernel_text(ip))
		kallsyms_on_each_match_symbol(count_in_vmlinux, name, &namesakes);

	if (open)
		len += scnprintf(name + len, KSYM_SYMBOL_LEN - len, " module=%s", module);
	if (namesakes.all > 1)
		scnprintf(name + len, KSYM_SYMBOL_LEN - len, " sympos=%u", namesakes.up_to_ip);
}

static void name_task(char *name, const struct callpath_task *task)
{
	char comm[sizeof(task->comm) * 4];
	char *end = comm;
	int i;

	/* Any task can set its comm, so escape whatever could pass for more fields or lines. */
	for (i = 0; i < sizeof(task->comm) - 1 && task->comm[i]; i++) {
		u8 c = task->comm[i];

		end += sprintf(end, c > ' ' && c <= '~' && c != '\\' ? "%c" : "\\x%02x", c);
	}
	*end = '\0';

	snprintf(name, KSYM_SYMBOL_LEN, "timer pid=%u comm=%s exec=%u",
		 task->tgid, comm, task->exec);
}

/* Put the text that paths shows for @node in @name, of KSYM_SYMBOL_LEN bytes. */
void callpath_name_node(char *name, const struct callpath_node *node)
{
	bool subject = node->parent->type == CALLPATH_ROOT;

	switch (node->type) {
	case CALLPATH_TASK:
		name_task(name, callpath_node_payload(node));
		break;
	case CALLPATH_EVENT:
		strscpy(name, callpath_node_payload(node), KSYM_SYMBOL_LEN);
		break;
	case CALLPATH_USER:
		snprintf(name, KSYM_SYMBOL_LEN, "<%016lx>", node->key);
		break;
	case CALLPATH_TRANSIENT:
		strscpy(name, callpath_node_payload(node), KSYM_SYMBOL_LEN);
		if (subject)
			name_subject(name, 0);
		break;
	default:
		callpath_name_address(name, node->key, node->flags & CALLPATH_EXACT);
		if (subject)
			name_subject(name, node->key);
	}
}
