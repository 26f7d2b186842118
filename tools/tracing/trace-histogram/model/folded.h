/* SPDX-License-Identifier: GPL-2.0 */
/* What the reader and the writer of folded stacks must agree on. */
#ifndef MODEL_FOLDED_H
#define MODEL_FOLDED_H

#include "model/frame.h"

/* Is "@stack COUNT" more likely a prompt or a sentence that ends with a number? */
bool folded_is_prose(struct span stack);
/* Parse one frame, with the "_[k]" that may end it. Returns that mark's letter, or 0. */
char folded_parse_frame(struct span text, struct frame *frame);

#endif /* MODEL_FOLDED_H */
