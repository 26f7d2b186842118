// SPDX-License-Identifier: GPL-2.0
/*
 * libtracecmd will not open a trace.dat that is cut short, so make one that it
 * will. Version 6 needs only its length back. Version 7 has its index at the
 * end, so its sections are put together again as version 6, with one CPU.
 * This runs in the child, which frees nothing.
 */
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef HAVE_ZLIB
#include <zlib.h>
#endif
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#include "base/span.h"
#include "read/tracedat.h"

#define MAGIC_LENGTH	10
#define MAX_BLOCK	(1U << 30)
#define MAX_PAGE	(1U << 24)
/* A hole this long stands in for what is missing. Pages of zeros hold no events. */
#define HOLE_SIZE	(1LL << 38)

/* From trace-cmd.dat.v7(5). The headers come in the order that version 6 needs. */
enum section_id {
	SECTION_BUFFER		= 3,
	SECTION_FIRST_HEADER	= 16,
	SECTION_LAST_HEADER	= 21,
};

#define SECTION_COMPRESSED	1

struct salvage {
	const char *start;
	bool big_endian;
	bool zstd;
	u64 page_size;
	int out;
	bool failed;
};

static struct span take_bytes(struct span *from, u64 size)
{
	const char *start = from->ptr;

	from->ptr += min_t(u64, size, span_len(*from));
	return span_between(start, from->ptr);
}

static struct span take_string(struct span *from)
{
	return take_bytes(from, strnlen(from->ptr, span_len(*from)) + 1);
}

static u64 take_number(const struct salvage *s, struct span *from, size_t size)
{
	struct span bytes = take_bytes(from, size);
	u64 value = 0;

	for (size_t i = 0; span_len(bytes) == size && i < size; i++)
		value = value << 8 | (u8)bytes.ptr[s->big_endian ? i : size - 1 - i];
	return value;
}

static void take_padding(const struct salvage *s, struct span *from)
{
	take_bytes(from, -(from->ptr - s->start) & (s->page_size - 1));
}

static void put_bytes(struct salvage *s, struct span bytes)
{
	s->failed |= !tracedat_write(s->out, bytes.ptr, span_len(bytes));
}

static void put_number(struct salvage *s, u64 value, size_t size)
{
	char bytes[8];

	for (size_t i = 0; i < size; i++)
		bytes[s->big_endian ? size - 1 - i : i] = value >> 8 * i;
	put_bytes(s, span_between(bytes, bytes + size));
}

static void put_whole_pages(struct salvage *s, struct span bytes)
{
	put_bytes(s, take_bytes(&bytes, span_len(bytes) & -s->page_size));
}

/* One compressed block. Returns false if it is cut or damaged. */
static bool copy_block(struct salvage *s, struct span *from)
{
	u64 packed_size = take_number(s, from, 4), size = take_number(s, from, 4);
	struct span packed = take_bytes(from, packed_size);
	bool good = false;
	char *data;

	if (!size || size > MAX_BLOCK || span_len(packed) < packed_size)
		return false;
	data = xmalloc(size);
#ifdef HAVE_ZSTD
	good |= s->zstd && ZSTD_decompress(data, size, packed.ptr, packed_size) == size;
#endif
#ifdef HAVE_ZLIB
	if (!s->zstd) {
		uLongf room = size;

		good = uncompress((u8 *)data, &room, (const u8 *)packed.ptr, packed_size) == Z_OK;
	}
#endif
	if (good)
		put_bytes(s, span_between(data, data + size));
	free(data);
	return good;
}

/* Each CPU's data starts on a page of the file. Compressed, it is a count and that many blocks. */
static void copy_buffer(struct salvage *s, struct span data, bool compressed)
{
	take_padding(s, &data);
	if (!compressed)
		put_whole_pages(s, data);
	while (compressed && !span_empty(data)) {
		for (u64 blocks = take_number(s, &data, 4); blocks; blocks--) {
			if (!copy_block(s, &data))
				return;
		}
		take_padding(s, &data);
	}
}

/* Copy each section of kind @id. Returns whether there was one. */
static bool copy_sections(struct salvage *s, struct span rest, u64 id)
{
	bool found = false;

	while (!span_empty(rest)) {
		u64 kind = take_number(s, &rest, 2), flags = take_number(s, &rest, 2), size;
		struct span data;

		take_number(s, &rest, 4);
		size = take_number(s, &rest, 8);
		/* A writer that was killed has not filled in the size. */
		data = take_bytes(&rest, size ?: ~0ULL);
		if (kind != id)
			continue;
		found = true;
		if (id == SECTION_BUFFER)
			copy_buffer(s, data, flags & SECTION_COMPRESSED);
		else if (!(flags & SECTION_COMPRESSED))
			put_bytes(s, data);
		else if (!copy_block(s, &data))
			return false;
	}
	return found;
}

static bool rebuild_as_version_6(struct salvage *s, struct span rest, struct span machine)
{
	static const char flyrecord[] = "flyrecord", version[] = "6";
	u64 table, data_start, size;

	s->zstd = span_starts(take_string(&rest), "zstd");
	take_string(&rest);
	take_number(s, &rest, 8);

	put_bytes(s, span_between(s->start, s->start + MAGIC_LENGTH));
	put_bytes(s, span_between(version, version + sizeof(version)));
	put_bytes(s, machine);
	for (u64 id = SECTION_FIRST_HEADER; id <= SECTION_LAST_HEADER; id++) {
		if (!copy_sections(s, rest, id))
			return false;
	}
	put_number(s, 1, 4);
	put_bytes(s, span_between(flyrecord, flyrecord + sizeof(flyrecord)));

	/* The table of one CPU goes in the gap before the data, once the size is known. */
	table = lseek(s->out, 0, SEEK_CUR);
	data_start = (table + 16 + s->page_size) & -s->page_size;
	lseek(s->out, data_start, SEEK_SET);
	copy_sections(s, rest, SECTION_BUFFER);
	size = lseek(s->out, 0, SEEK_CUR) - data_start;
	lseek(s->out, table, SEEK_SET);
	put_number(s, data_start, 8);
	put_number(s, size, 8);
	return size > 0;
}

int tracedat_salvage(int fd, bool *cpus_lost)
{
	struct span file, rest, version, machine;
	struct salvage s = {};
	struct stat st;
	bool good;

	if (fstat(fd, &st))
		return -1;
	s.start = mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (s.start == MAP_FAILED)
		return -1;
	file = span_between(s.start, s.start + st.st_size);
	rest = file;
	take_bytes(&rest, MAGIC_LENGTH);
	version = take_string(&rest);
	machine = rest;
	s.big_endian = take_number(&s, &rest, 1);
	take_number(&s, &rest, 1);
	s.page_size = take_number(&s, &rest, 4);
	machine.end = rest.ptr;
	if (!s.page_size || s.page_size > MAX_PAGE || (s.page_size & (s.page_size - 1)))
		return -1;

	s.out = tracedat_temp_file();
	*cpus_lost = span_first(version) == '7';
	if (*cpus_lost) {
		good = rebuild_as_version_6(&s, rest, machine);
	} else {
		put_whole_pages(&s, file);
		good = !ftruncate(s.out, st.st_size + HOLE_SIZE);
	}
	return good && !s.failed ? s.out : -1;
}
