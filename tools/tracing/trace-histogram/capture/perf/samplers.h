/* SPDX-License-Identifier: GPL-2.0 */
/* What perf is asked to sample for each source. */
#ifndef CAPTURE_PERF_SAMPLERS_H
#define CAPTURE_PERF_SAMPLERS_H

#include "capture/repeats.h"

struct source_sampler {
	struct sampler sampler;
	struct repeats *repeats;
	struct tep_format_field *caller;	/* the return address, where stacks lack it */
};

/* Fill in @out for @source, whose kprobes exist. Returns 0, or prints why not. */
int sampler_init(struct source_sampler *out, struct session *session, struct event_source *source,
		 struct repeats *repeats);

#endif /* CAPTURE_PERF_SAMPLERS_H */
