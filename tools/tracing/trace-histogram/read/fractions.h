/* SPDX-License-Identifier: GPL-2.0 */
/* Fractions of hits, kept until all have been read. Zeroed, it is empty. */
#ifndef READ_FRACTIONS_H
#define READ_FRACTIONS_H

#include "read/reader.h"

#define BILLION	1000000000

void fractions_add(struct dict *fractions, struct path *path, u64 billionths);
/* Round the paths of @model so that their total is the rounded total, and free @fractions. */
void fractions_settle(struct dict *fractions, struct model *model);

#endif /* READ_FRACTIONS_H */
