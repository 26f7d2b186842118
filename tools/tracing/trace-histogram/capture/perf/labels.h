/* SPDX-License-Identifier: GPL-2.0 */
/* From a sample to the labels that --by asks for: its cgroup, and fields of its entry. */
#ifndef CAPTURE_PERF_LABELS_H
#define CAPTURE_PERF_LABELS_H

#include "capture/source.h"

/* Find the fields of @source, whose format is loaded, and have @attr sample what they need. */
void labels_prepare(const struct session *session, struct event_source *source,
		    struct perf_event_attr *attr);
/* Once all are prepared: can each label be had? Returns 0, or prints why not and returns -errno. */
int labels_check(const struct session *session);
const struct label *sample_labels(const struct session *session, const struct sample *sample);

#endif /* CAPTURE_PERF_LABELS_H */
