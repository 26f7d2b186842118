/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of a trace entry. No read goes beyond the entry. */
#ifndef EVENTS_FIELDS_H
#define EVENTS_FIELDS_H

#include <event-parse.h>

#include "events/event.h"

/* With its sign extended; 0 if the entry is too short. */
u64 field_number(const struct tep_format_field *field, const void *raw, u32 size);
bool field_is_number(const struct tep_format_field *field);
bool field_is_text(const struct tep_format_field *field, const void *raw, u32 size);
/* The bytes of an array; of text, those before its NUL. */
struct span field_bytes(const struct tep_format_field *field, const void *raw, u32 size);
/* The first of a kprobe's own arguments. */
struct tep_format_field *field_first_argument(const struct tep_event *format);

#endif /* EVENTS_FIELDS_H */
