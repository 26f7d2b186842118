/* SPDX-License-Identifier: GPL-2.0 */
/* A path on one line that is too short for it: keep the frames that tell it from the others. */
#ifndef VIEW_FIT_H
#define VIEW_FIT_H

#include "base/buffer.h"
#include "model/ranking.h"

/*
 * Append "subject <= caller <= ... <= root" for @rank, so that it takes at most @room bytes
 * if that can be done. @others are the @nr paths that are shown with it, and may include it.
 */
void fit_path(struct buffer *buf, const struct ranking *ranking, const struct rank *rank,
	      const struct rank *const *others, size_t nr, size_t room);

#endif /* VIEW_FIT_H */
