/* SPDX-License-Identifier: GPL-2.0 */
/* A list of POSIX extended regular expressions that frames are tested against. */
#ifndef MODEL_PATTERN_H
#define MODEL_PATTERN_H

#include "model/frame.h"

struct pattern;

/*
 * Add the comma-separated expressions in @text to @list, which starts as NULL.
 * Returns 0, or complains about @option and returns -EINVAL.
 */
int patterns_add(struct pattern **list, const char *option, const char *text);
void patterns_free(struct pattern *list);

/* Does any expression look at offsets or addresses? */
bool patterns_want_sites(const struct pattern *list);

bool patterns_match_text(const struct pattern *list, const char *text);
/*
 * An expression matches a frame if it is found in the name, or is the whole
 * name of the module. One that holds "0x" or "\[" is also looked for in the
 * full form, "name+0x35/0x120 [ext4]", and in the address.
 */
bool patterns_match_frame(const struct pattern *list, const struct frame *frame);

#endif /* MODEL_PATTERN_H */
