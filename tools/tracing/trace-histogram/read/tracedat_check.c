// SPDX-License-Identifier: GPL-2.0
/*
 * libtracecmd takes a block that does not decompress for the end of a CPU's
 * data, and a page of zeros for an empty one. It also keeps the buffers'
 * statistics to itself. So follow the file's index, and look.
 */
#include "read/tracedat_file.h"

/* A page's time and length. The kernel never leaves both zero. */
#define PAGE_HEAD_SIZE	12

struct check {
	struct dat_file file;
	u64 nr_cpus;		/* of version 6 */
	u64 refused;
	bool damaged;
};

static u64 take(const struct check *c, struct span *from, size_t size)
{
	return dat_number(&c->file, from, size);
}

/* The file from @offset on. */
static struct span at(const struct check *c, u64 offset)
{
	struct span rest = c->file.all;

	dat_bytes(&rest, offset);
	return rest;
}

static void check_pages(struct check *c, struct span pages, u64 page_size)
{
	static const char zeros[PAGE_HEAD_SIZE];

	while (page_size && span_len(pages) >= sizeof(zeros)) {
		c->damaged |= !memcmp(pages.ptr, zeros, sizeof(zeros));
		dat_bytes(&pages, page_size);
	}
}

/* Takes one CPU's offset and size from @table. */
static void check_cpu(struct check *c, struct span *table, u64 page_size, bool compressed)
{
	struct span data = at(c, take(c, table, 8));
	u64 size = take(c, table, 8);

	if (!compressed || !size) {
		c->damaged |= span_len(data) < size;
		check_pages(c, dat_bytes(&data, size), page_size);
		return;
	}
	/* A count of 0 with data behind it is damage, so try one block all the same. */
	for (u64 left = take(c, &data, 4) ?: size > 4; left && !c->damaged; left--) {
		struct span pages = dat_block(&c->file, &data);

		c->damaged |= span_empty(pages);
		check_pages(c, pages, page_size);
	}
}

static void check_buffer_6(struct check *c, struct span buffer)
{
	dat_string(&buffer);
	for (u64 i = 0; i < c->nr_cpus && !span_empty(buffer); i++)
		check_cpu(c, &buffer, c->file.page_size, false);
}

static void check_buffer_7(struct check *c, struct span section, struct span option)
{
	u64 page_size, flags;

	take(c, &section, 2);
	flags = take(c, &section, 2);
	dat_string(&option);
	dat_string(&option);
	page_size = take(c, &option, 4);
	for (u64 left = take(c, &option, 4); left && !span_empty(option); left--) {
		take(c, &option, 4);
		check_cpu(c, &option, page_size, flags & DAT_COMPRESSED);
	}
}

/* @stats is the text of per_cpu/cpuN/stats. */
static void add_refused(struct check *c, struct span stats, const char *key)
{
	u64 count;

	stats.ptr = span_find(stats, key) ?: stats.end;
	if (span_eat(&stats, key) && span_eat_dec(&stats, &count))
		c->refused = add_sat(c->refused, count);
}

/* Takes options, up to and with the id of the one that ends them. */
static void check_options(struct check *c, struct span *options)
{
	u64 id;

	while ((id = take(c, options, 2)) != SECTION_DONE) {
		struct span option = dat_bytes(options, take(c, options, 4));

		if (id == SECTION_STATS) {
			add_refused(c, option, "\ndropped events: ");
			add_refused(c, option, "\ncommit overrun: ");
		} else if (id == SECTION_BUFFER) {
			struct span buffer = at(c, take(c, &option, 8));

			if (c->file.version_7)
				check_buffer_7(c, buffer, option);
			else
				check_buffer_6(c, buffer);
		}
	}
}

/* Skip @nr texts, each behind a length of @size bytes. */
static void skip_texts(const struct check *c, struct span *from, u64 nr, size_t size)
{
	while (nr-- && !span_empty(*from))
		dat_bytes(from, take(c, from, size));
}

static void check_version_6(struct check *c)
{
	struct span rest = c->file.rest;

	/* header_page and header_event; ftrace's formats; each system's. */
	for (int i = 0; i < 2; i++) {
		dat_string(&rest);
		skip_texts(c, &rest, 1, 8);
	}
	skip_texts(c, &rest, take(c, &rest, 4), 8);
	for (u64 systems = take(c, &rest, 4); systems && !span_empty(rest); systems--) {
		dat_string(&rest);
		skip_texts(c, &rest, take(c, &rest, 4), 8);
	}
	/* kallsyms and printk formats; task names. */
	skip_texts(c, &rest, 2, 4);
	skip_texts(c, &rest, 1, 8);
	c->nr_cpus = take(c, &rest, 4);
	if (span_starts(rest, "options")) {
		dat_string(&rest);
		check_options(c, &rest);
	}
	check_buffer_6(c, rest);
}

/* Each section of options ends with the place of the next one. */
static void check_version_7(struct check *c)
{
	for (u64 last = 0, next = c->file.options; next > last;) {
		struct span options = at(c, next);
		char *copy = NULL;
		u64 flags;

		take(c, &options, 2);
		flags = take(c, &options, 2);
		dat_bytes(&options, 4 + 8);
		if (flags & DAT_COMPRESSED) {
			struct span block = dat_block(&c->file, &options);

			copy = xmalloc(span_len(block) + 1);
			options = span_between(copy, mempcpy(copy, block.ptr, span_len(block)));
		}
		check_options(c, &options);
		c->damaged |= take(c, &options, 4) != 8;
		last = next;
		next = take(c, &options, 8);
		free(copy);
	}
}

bool tracedat_check(int fd, u64 *refused)
{
	struct check c = {};

	if (!dat_map(&c.file, fd))
		return false;
	if (c.file.version_7)
		check_version_7(&c);
	else
		check_version_6(&c);
	*refused = c.refused;
	return !c.damaged;
}
