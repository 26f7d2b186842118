/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Two builds name one function differently: "__kmalloc" and "__kmalloc_noprof",
 * "f.isra.0" and "f.constprop.0". Where two models do, a diff uses the name that
 * the function has in the source.
 */
#ifndef MODEL_SPELLINGS_H
#define MODEL_SPELLINGS_H

#include "model/model.h"

/* A kernel function's name in the source: "foo" for "foo_noprof" and "foo.isra.0". */
struct span symbol_source_name(struct span symbol);

/* Fill the empty @renames with the names that @a and @b do not agree on. */
void spellings_find(struct dict *renames, const struct model *a, const struct model *b);
/* @path, or a copy in @arena with those names replaced. */
const struct path *spellings_apply(const struct dict *renames, const struct path *path,
				   struct arena *arena);

#endif /* MODEL_SPELLINGS_H */
