/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function that has both a tracer and ftrace's ":stacktrace" command gets two
 * stacks for each call. The command's stack has no entry before it. This finds
 * such functions, so that only the tracer's stacks are counted.
 */
#ifndef READ_DOUBLES_H
#define READ_DOUBLES_H

#include "model/model.h"

/* @path is of a stack without an entry, at a place where no entry can have been lost. */
void doubles_suspect(struct dict *doubles, const struct path *path);
/*
 * Decide on the suspects. @counted has the stacks that had entries, @orphans
 * the others, and @subjects each struct traced.
 */
void doubles_judge(struct dict *doubles, const struct model *counted, const struct model *orphans,
		   const struct dict *subjects);
/* Whether the orphan @path repeats calls that are counted already. */
bool doubles_has(struct dict *doubles, const struct path *path);

#endif /* READ_DOUBLES_H */
