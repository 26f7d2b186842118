// SPDX-License-Identifier: GPL-2.0
/*
 * print-events NUMBER SYSTEM/EVENT/format...: print a made-up entry of each event
 * as the trace command would. Every number in it is NUMBER, and every string "text".
 */
#include <err.h>
#include <libgen.h>
#include <stdio.h>

#include "events/formats.h"
#include "host/fields.h"
#include "host/file.h"
#include "host/tracing.h"

#define DATA_OFFSET	4096
#define DATA_SIZE	32

static void fill_field(char *raw, const struct tep_format_field *field, u64 number)
{
	u32 base = field->flags & TEP_FIELD_IS_RELATIVE ? field->offset + field->size : 0;
	u32 location = DATA_SIZE << 16 | (DATA_OFFSET - base);

	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		if (field->flags & TEP_FIELD_IS_STRING)
			location = sizeof("text") << 16 | (DATA_OFFSET + DATA_SIZE - base);
		memcpy(raw + field->offset, &location, sizeof(location));
	} else if (field->flags & TEP_FIELD_IS_STRING) {
		snprintf(raw + field->offset, field->size, "text");
	} else if (field_is_number(field)) {
		memcpy(raw + field->offset, &number, field->size);
	}
}

static void print_event(struct tep_handle *tep, char *path, u64 number)
{
	char *text = read_text_file(path), raw[2 * DATA_OFFSET] = {};
	struct entry_event entry = { .raw = raw, .raw_size = sizeof(raw) };

	if (!text)
		err(1, "%s", path);
	tep_parse_format(tep, &entry.format, text, strlen(text), basename(dirname(dirname(path))));
	if (!entry.format)
		errx(1, "cannot parse %s", text);
	free(text);
	format_prepare(entry.format);

	memcpy(raw, &entry.format->id, sizeof(u16));
	strcpy(raw + DATA_OFFSET + DATA_SIZE, "text");
	for (const struct tep_format_field *f = entry.format->format.fields; f; f = f->next)
		fill_field(raw, f, number);
	printf("%s:%s(%s)\n", entry.format->system, entry.format->name, entry_text(&entry));
}

int main(int argc, char **argv)
{
	struct tep_handle *tep = tep_alloc();
	struct tep_plugin_list *plugins;

	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_long_size(tep, sizeof(long));
	plugins = formats_load_helpers(tep);
	for (int i = 2; i < argc; i++)
		print_event(tep, argv[i], atoi(argv[1]));
	tep_unload_plugins(plugins, tep);
	tep_free(tep);
	return 0;
}
