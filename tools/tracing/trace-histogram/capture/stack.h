/* SPDX-License-Identifier: GPL-2.0 */
/* Naming the frames of a sample, the same way on every backend. */
#ifndef CAPTURE_STACK_H
#define CAPTURE_STACK_H

#include "capture/source.h"

/*
 * Set the event, the frames and the cut of @hit from @sample: the kernel's frames
 * without those of the tracing itself, then any user frames. hit->frames must point
 * to room for SAMPLE_MAX_FRAMES.
 */
void stack_name(const struct session *session, const struct sample *sample, struct hit *hit);

#endif /* CAPTURE_STACK_H */
