/* SPDX-License-Identifier: GPL-2.0 */
/* A tracepoint's entry as text: by its own format, or else as plain fields. */
#ifndef EVENTS_FORMATS_H
#define EVENTS_FORMATS_H

#include <event-parse.h>

#include "events/event.h"

/*
 * Teach @tep the kernel's helper functions, before it parses any format. The
 * result is for tep_unload_plugins().
 */
struct tep_plugin_list *formats_load_helpers(struct tep_handle *tep);
/* Decide how the entries of @format are printed. */
void format_prepare(struct tep_event *format);
/* Not escaped. Valid until the next call. */
const char *entry_text(const struct entry_event *entry);

#endif /* EVENTS_FORMATS_H */
