// SPDX-License-Identifier: GPL-2.0
#include "write/writer.h"

const struct writer *writer_find(const char *name)
{
	for (const struct writer *const *row = __start_writers; row < __stop_writers; row++) {
		if (!strcmp((*row)->name, name))
			return *row;
	}
	return NULL;
}
