/* SPDX-License-Identifier: GPL-2.0 */
/* The callpath tracer's "id" mode: hits that name a path, which is defined before or after. */
#ifndef READ_IDS_H
#define READ_IDS_H

#include "read/reader.h"

/* Zeroed, it is empty. */
struct ids {
	struct dict paths;
	struct dict held;
	struct arena arena;
};

/* Some frames of a path's definition, from the one at @first on. */
struct id_piece {
	u64 id;
	u64 depth;
	u64 first;
	u64 flags;
	const struct frame **frames;
	u32 nr;
};

void ids_count(struct ids *ids, struct loader *ldr, u64 id, const struct task *task);
/* Returns false if @piece cannot be part of a definition. */
bool ids_add_piece(struct ids *ids, const struct id_piece *piece, const char *instance);

/* The same from text: "id=1a2f function". Both return false for text of another shape. */
bool ids_hit(struct ids *ids, struct loader *ldr, struct span text, const struct task *task);
/* "id=1a2f depth=10 first=8 flags=0 <= frame <= frame" */
bool ids_define(struct ids *ids, struct loader *ldr, struct span text, const char *instance);

/* Add the hits that came before their definition to @model, or to its losses. */
void ids_settle(const struct ids *ids, struct model *model);
void ids_release(struct ids *ids);

#endif /* READ_IDS_H */
