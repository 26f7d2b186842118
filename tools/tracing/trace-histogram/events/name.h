/* SPDX-License-Identifier: GPL-2.0 */
/* A reference-counted string. A long run sees too many path names to intern them. */
#ifndef EVENTS_NAME_H
#define EVENTS_NAME_H

#include "base/util.h"

struct name {
	size_t refs;
	char text[];
};

static inline struct name *name_new(const char *text, size_t len)
{
	struct name *name = xmalloc(sizeof(*name) + len + 1);

	name->refs = 1;
	memcpy(name->text, text, len);
	name->text[len] = '\0';
	return name;
}

/* These two take NULL. */
static inline struct name *name_get(struct name *name)
{
	if (name)
		name->refs++;
	return name;
}

static inline void name_put(struct name *name)
{
	if (name && !--name->refs)
		free(name);
}

#endif /* EVENTS_NAME_H */
