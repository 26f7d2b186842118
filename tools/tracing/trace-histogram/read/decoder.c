// SPDX-License-Identifier: GPL-2.0
/* Streams that undo gzip, zstd and UTF-16. */
#include <errno.h>
#ifdef HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#include "base/signals.h"
#include "read/stream.h"

#define DECODER_BUFFER_SIZE	(128UL << 10)
/* What is on its way at a request to stop still counts, but it may unpack to any size. */
#define STOP_AFTER_MS		1000
#define STOP_AFTER_BYTES	(2UL << 20)

struct decoder;

struct codec {
	/* Turn d->pending into at most @size bytes. Returns how many, or -errno. */
	ssize_t (*step)(struct decoder *d, char *out, size_t size);
	void (*release)(void *state);
	const char *cut_message;
};

struct decoder {
	struct stream stream;
	struct stream *below;
	const struct codec *codec;
	void *state;
	bool may_end;		/* between two members or frames */
	bool big_endian;
	int error;		/* met behind bytes that are still good */
	u64 deadline;
	size_t late_bytes;	/* asked for since the request to stop */
	struct span pending;
	size_t size;
	char buffer[];
};

static ssize_t decoder_fail(struct decoder *d, const char *why, size_t good)
{
	d->stream.why = why;
	d->error = -EBADMSG;
	return good ? (ssize_t)good : d->error;
}

#ifdef HAVE_ZLIB
static ssize_t gzip_step(struct decoder *d, char *out, size_t size)
{
	z_stream *z = d->state;
	int ret;

	if (!z) {
		z = xcalloc(1, sizeof(*z));
		d->state = z;
		if (inflateInit2(z, 16 + MAX_WBITS) != Z_OK)
			return -ENOMEM;
	}
	/* Tapes and some archivers pad with zeros. */
	while (d->may_end && !span_empty(d->pending) && !*d->pending.ptr)
		d->pending.ptr++;
	if (d->may_end && span_empty(d->pending))
		return 0;
	z->next_in = (const u8 *)d->pending.ptr;
	z->avail_in = span_len(d->pending);
	z->next_out = (u8 *)out;
	z->avail_out = min(size, (size_t)1 << 30);
	ret = inflate(z, Z_NO_FLUSH);
	d->pending.ptr = (const char *)z->next_in;
	size = (char *)z->next_out - out;
	d->may_end = ret == Z_STREAM_END;
	if (ret == Z_STREAM_END)
		inflateReset(z);
	else if (ret != Z_OK && ret != Z_BUF_ERROR)
		return decoder_fail(d, "the gzip data is corrupt", size);
	return size;
}

static void gzip_release(void *state)
{
	inflateEnd(state);
	free(state);
}
#else
static ssize_t gzip_step(struct decoder *d, char *out, size_t size)
{
	return decoder_fail(d, "this build lacks zlib; pipe the file through zcat", 0);
}

#define gzip_release	NULL
#endif

#ifdef HAVE_ZSTD
static ssize_t zstd_step(struct decoder *d, char *out, size_t size)
{
	ZSTD_inBuffer from = { d->pending.ptr, span_len(d->pending) };
	ZSTD_outBuffer to = { out, size };
	size_t ret;

	d->state = d->state ?: ZSTD_createDStream();
	if (!d->state)
		return -ENOMEM;
	if (d->may_end && span_empty(d->pending))
		return 0;
	ret = ZSTD_decompressStream(d->state, &to, &from);
	d->pending.ptr += from.pos;
	d->may_end = !ret;
	if (ZSTD_isError(ret))
		return decoder_fail(d, "the zstd data is corrupt, or needs 'zstd -dc --long=31'",
				    to.pos);
	return to.pos;
}

static void zstd_release(void *state)
{
	ZSTD_freeDStream(state);
}
#else
static ssize_t zstd_step(struct decoder *d, char *out, size_t size)
{
	return decoder_fail(d, "this build lacks libzstd; pipe the file through zstdcat", 0);
}

#define zstd_release	NULL
#endif

static u32 utf16_unit(const struct decoder *d, size_t index)
{
	const u8 *p = (const u8 *)d->pending.ptr + 2 * index;

	return d->big_endian ? p[0] << 8 | p[1] : p[1] << 8 | p[0];
}

/* Not iconv(): it needs modules at run time, and stops at a lone surrogate. */
static ssize_t utf16_step(struct decoder *d, char *out, size_t size)
{
	size_t used = 0;

	while (span_len(d->pending) >= 2 && size - used >= 4) {
		u32 code = utf16_unit(d, 0);
		int tail;

		if ((code & 0xfc00) == 0xd800) {
			if (span_len(d->pending) < 4)
				break;
			if ((utf16_unit(d, 1) & 0xfc00) == 0xdc00) {
				code = 0x10000 +
					((code & 0x3ff) << 10 | (utf16_unit(d, 1) & 0x3ff));
				d->pending.ptr += 2;
			}
		}
		d->pending.ptr += 2;
		tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
		out[used++] = tail ? (0xff80 >> tail) | code >> 6 * tail : code;
		while (tail--)
			out[used++] = 0x80 | (code >> 6 * tail & 0x3f);
	}
	d->may_end = true;
	return used;
}

static const struct codec gzip_codec = { gzip_step, gzip_release, "the gzip data is cut short" };
static const struct codec zstd_codec = { zstd_step, zstd_release, "the zstd data is cut short" };
static const struct codec utf16_codec = { utf16_step };

static bool decoder_stops(struct decoder *d, size_t size)
{
	if (!signals_stop_requested())
		return false;
	d->deadline = d->deadline ?: now_ms() + STOP_AFTER_MS;
	d->late_bytes += size;
	return d->late_bytes > STOP_AFTER_BYTES && now_ms() > d->deadline;
}

static ssize_t decoder_read(struct stream *stream, char *buf, size_t size)
{
	struct decoder *d = container_of(stream, struct decoder, stream);

	if (decoder_stops(d, size))
		return 0;
	while (!d->error) {
		const char *before = d->pending.ptr;
		ssize_t got = d->codec->step(d, buf, size);
		size_t left = span_len(d->pending);

		if (got)
			return got;
		if (left && d->pending.ptr != before)
			continue;
		memmove(d->buffer, d->pending.ptr, left);
		got = d->below->read(d->below, d->buffer + left, d->size - left);
		d->pending = span_between(d->buffer, d->buffer + left + max(got, 0));
		stream->why = d->below->why;
		if (!got && !d->may_end && !signals_stop_requested())
			return decoder_fail(d, d->codec->cut_message, 0);
		if (got <= 0)
			return got;
	}
	return d->error;
}

static void decoder_free(struct stream *stream)
{
	struct decoder *d = container_of(stream, struct decoder, stream);

	if (d->state)
		d->codec->release(d->state);
	d->below->free(d->below);
	free(d);
}

/* Without a byte order mark, UTF-16 shows as ASCII with every other byte zero. */
static bool is_utf16(struct span head, bool big_endian)
{
	if (span_starts(head, big_endian ? "\xfe\xff" : "\xff\xfe"))
		return true;
	if (span_len(head) < STREAM_HEAD_SIZE)
		return false;
	for (int i = 0; i < STREAM_HEAD_SIZE; i += 2) {
		if (head.ptr[i + !big_endian] || (u8)head.ptr[i + big_endian] < '\t')
			return false;
	}
	return true;
}

struct stream *stream_decoder(struct stream *below, struct span head)
{
	size_t size = max(span_len(head), DECODER_BUFFER_SIZE);
	const struct codec *codec;
	struct decoder *d;

	if (span_starts(head, "\x1f\x8b"))
		codec = &gzip_codec;
	else if (span_starts(head, "\x28\xb5\x2f\xfd") || span_starts(head, "\x50\x2a\x4d\x18"))
		codec = &zstd_codec;
	else if (is_utf16(head, false) || is_utf16(head, true))
		codec = &utf16_codec;
	else
		return NULL;

	d = xcalloc(1, sizeof(*d) + size);
	d->stream = (struct stream){ decoder_read, decoder_free };
	d->below = below;
	d->codec = codec;
	d->big_endian = is_utf16(head, true);
	d->size = size;
	d->pending = span_between(d->buffer, mempcpy(d->buffer, head.ptr, span_len(head)));
	return &d->stream;
}
