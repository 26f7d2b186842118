// SPDX-License-Identifier: GPL-2.0
/*
 * The names of frames and of traced functions.
 */
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/string.h>

#include "callpath.h"

/* Fill the KSYM_SYMBOL_LEN bytes of @name. It never shows the address. */
void callpath_name_address(char *name, unsigned long ip, bool exact)
{
	if (exact)
		sprint_symbol(name, ip);
	else
		sprint_backtrace(name, ip);

	if (str_has_prefix(name, "0x"))
		strscpy(name, "[unknown]", KSYM_SYMBOL_LEN);
}

/* The functions of one name, in vmlinux or in one module. */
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

/**
 * callpath_name_subject - turn a traced function's frame into its path's head
 * @name: from callpath_name_address(); it becomes "f module=m sympos=2"
 * @ip: its address, or 0 if the code may have gone
 */
void callpath_name_subject(char *name, unsigned long ip)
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
