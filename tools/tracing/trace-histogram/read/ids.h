/* SPDX-License-Identifier: GPL-2.0 */
/* The callpath tracer's "id" mode: hits that name a path, which is defined before or after. */
#ifndef READ_IDS_H
#define READ_IDS_H

#include "read/reader.h"

/* Zeroed, it is empty. */
struct ids {
	struct hash_table paths;
	struct hash_table held;
	struct arena arena;
};

/* "id=1a2f function". Both return false for text of another shape. */
bool ids_hit(struct ids *ids, struct source *src, struct span text, const struct task *task);
/* "id=1a2f depth=10 first=8 flags=0 <= frame <= frame" */
bool ids_define(struct ids *ids, struct span text, const char *instance);

/* Add the hits that came before their definition to @model, or to its losses. */
void ids_settle(const struct ids *ids, struct model *model);
void ids_release(struct ids *ids);

#endif /* READ_IDS_H */
