/* SPDX-License-Identifier: GPL-2.0 */
/*
 * User frames and source lines, for every command that captures. A session that
 * has a timer, page faults or --call-graph gets a resolver from here.
 */
#ifndef CAPTURE_FRAMES_H
#define CAPTURE_FRAMES_H

#include "capture/session.h"
#include "symbols/symbols.h"

#define LOSS_AMBIGUOUS	"ambiguous"

/* NULL before the start, or if nothing calls for it. Ask about a sample as it comes. */
struct symbols *session_symbols(const struct session *session);

/* The model to report: the session's, or a completed copy that lasts until the next call. */
const struct model *session_result(struct session *session);

#endif /* CAPTURE_FRAMES_H */
