// SPDX-License-Identifier: GPL-2.0
#include "plugins/fields.h"

static bool field_element(const struct tep_format_field *field, const struct tep_record *record,
			  size_t index, int size, u64 *value)
{
	u64 offset = field->offset + (u64)index * size, aligned;

	if (size != 1 && size != 2 && size != 4 && size != 8)
		return false;
	if (field->offset < 0 || record->size < 0 || offset + size > (u64)record->size)
		return false;
	memcpy(&aligned, (const char *)record->data + offset, size);
	*value = tep_read_number(field->event->tep, &aligned, size);
	return true;
}

bool field_number(struct tep_event *event, const struct tep_record *record, const char *name,
		  u64 *value)
{
	const struct tep_format_field *field = tep_find_field(event, name);

	return field && field_element(field, record, 0, field->size, value);
}

bool field_address(struct tep_event *event, const struct tep_record *record, const char *name,
		   size_t index, u64 *address)
{
	const struct tep_format_field *field = tep_find_field(event, name);
	/* Use the kernel's long. tep_get_long_size() is that of user space. */
	int size = tep_get_header_page_size(event->tep) == 4 ? 4 : 8;

	return field && field_element(field, record, index, size, address);
}

void address_print(struct trace_seq *s, struct tep_handle *tep, u64 address, bool offset)
{
	const char *name = tep_find_function(tep, address);

	if (!name) {
		trace_seq_printf(s, "0x%llx", address);
		return;
	}
	trace_seq_puts(s, name);
	if (offset)
		trace_seq_printf(s, "+0x%llx", address - tep_find_function_address(tep, address));
}
