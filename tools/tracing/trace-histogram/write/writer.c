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

const struct writer *writer_for_file(const char *path)
{
	static const char *const aliases[][2] = {
		{ ".htm", "html" }, { ".pb", "pprof" }, { ".pb.gz", "pprof" },
		{ ".pprof.gz", "pprof" },
	};
	const char *dot = strrchr(path, '.');
	size_t len = strlen(path);

	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++) {
		if (!strcasecmp(path + len - min(len, strlen(aliases[i][0])), aliases[i][0]))
			return writer_find(aliases[i][1]);
	}
	for (const struct writer *const *row = __start_writers; row < __stop_writers; row++) {
		if (dot && !strcasecmp((*row)->name, dot + 1))
			return *row;
	}
	return NULL;
}
