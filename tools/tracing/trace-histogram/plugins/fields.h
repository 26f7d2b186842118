/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers and addresses from a record, which may be damaged or from another machine. */
#ifndef PLUGINS_FIELDS_H
#define PLUGINS_FIELDS_H

#include <event-parse.h>
#include <trace-seq.h>

#include "base/util.h"

#define DAMAGED		"[damaged entry]"
#define FRAME_SEPARATOR	" <= "

/* Both return false if the format has no such field, or the record ends before it. */
bool field_number(struct tep_event *event, const struct tep_record *record, const char *name,
		  u64 *value);
/* Element @index of an array of the kernel's longs, which may run past its declared end. */
bool field_address(struct tep_event *event, const struct tep_record *record, const char *name,
		   size_t index, u64 *address);

/* The function's name, or else the address. */
void address_print(struct trace_seq *s, struct tep_handle *tep, u64 address, bool offset);

#endif /* PLUGINS_FIELDS_H */
