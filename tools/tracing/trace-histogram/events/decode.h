/* SPDX-License-Identifier: GPL-2.0 */
/* From samples to events. */
#ifndef EVENTS_DECODE_H
#define EVENTS_DECODE_H

#include "events/calls.h"
#include "events/plan.h"

struct decoder {
	struct plan plan;
	struct calls calls;
	bool asked_for_names;		/* of the calls that our tables lack */
	const struct frame *frames[SAMPLE_MAX_FRAMES];
};

/* Let libtraceevent name the kernel's addresses and constant strings. */
void decoder_teach_formats(struct decoder *decoder);
/* What comes of @sample goes to decoder->calls.queue. */
void decoder_take(struct decoder *decoder, const struct sample *sample);

#endif /* EVENTS_DECODE_H */
