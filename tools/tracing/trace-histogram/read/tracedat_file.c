// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <sys/stat.h>
#ifdef HAVE_ZLIB
#include <zlib.h>
#endif
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#include "read/tracedat_file.h"

#define MAX_BLOCK	(1U << 30)
#define MAX_PAGE	(1U << 24)

struct span dat_bytes(struct span *from, u64 size)
{
	const char *start = from->ptr;

	from->ptr += min_t(u64, size, span_len(*from));
	return span_between(start, from->ptr);
}

struct span dat_string(struct span *from)
{
	return dat_bytes(from, strnlen(from->ptr, span_len(*from)) + 1);
}

u64 dat_number(const struct dat_file *file, struct span *from, size_t size)
{
	struct span bytes = dat_bytes(from, size);
	u64 value = 0;

	for (size_t i = 0; span_len(bytes) == size && i < size; i++)
		value = value << 8 | (u8)bytes.ptr[file->big_endian ? i : size - 1 - i];
	return value;
}

struct span dat_block(const struct dat_file *file, struct span *from)
{
	u64 packed_size = dat_number(file, from, 4), size = dat_number(file, from, 4);
	struct span packed = dat_bytes(from, packed_size);
	bool good = false;
	static char *data;

	if (!size || size > MAX_BLOCK || span_len(packed) < packed_size)
		return span_of("");
	data = xreallocarray(data, size, 1);
#ifdef HAVE_ZSTD
	good |= file->zstd && ZSTD_decompress(data, size, packed.ptr, packed_size) == size;
#endif
#ifdef HAVE_ZLIB
	if (!file->zstd) {
		uLongf room = size;

		good = uncompress((u8 *)data, &room, (const u8 *)packed.ptr, packed_size) == Z_OK;
	}
#endif
	return span_between(data, data + (good ? size : 0));
}

bool dat_map(struct dat_file *file, int fd)
{
	struct span *rest = &file->rest;
	const char *start;
	struct stat st;

	if (fstat(fd, &st))
		return false;
	start = mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (start == MAP_FAILED)
		return false;
	*file = (struct dat_file){ span_between(start, start + st.st_size) };
	*rest = file->all;
	dat_bytes(rest, DAT_MAGIC_LENGTH);
	file->version_7 = span_first(dat_string(rest)) == '7';
	file->machine = *rest;
	file->big_endian = dat_number(file, rest, 1);
	dat_number(file, rest, 1);
	file->page_size = dat_number(file, rest, 4);
	file->machine.end = rest->ptr;
	if (file->version_7) {
		file->zstd = span_starts(dat_string(rest), "zstd");
		dat_string(rest);
		file->options = dat_number(file, rest, 8);
	}
	return file->page_size <= MAX_PAGE && __builtin_popcountll(file->page_size) == 1;
}
