/* SPDX-License-Identifier: GPL-2.0 */
/* Growing arrays of strings and of numbers. A zeroed one is empty; free its @items. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include "base/util.h"

struct str_list {
	const char **items;	/* ends with NULL, unless it is NULL */
	size_t nr;
	size_t max;
};

struct int_list {
	int *items;
	size_t nr;
	size_t max;
};

void str_list_add(struct str_list *list, const char *item);
void int_list_append(struct int_list *list, int item);
/* Adds nothing if @item is there already. */
void int_list_add(struct int_list *list, int item);
bool int_list_has(const struct int_list *list, int item);
/* Add "0,2-4". Returns false if @text is no such list of numbers up to @high. */
bool int_list_parse(struct int_list *list, const char *text, int high);

#endif /* BASE_LIST_H */
