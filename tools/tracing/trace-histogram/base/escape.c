// SPDX-License-Identifier: GPL-2.0
#include "base/escape.h"
#include "base/span.h"

static bool is_escape(const char *s)
{
	return s[0] == '\\' && s[1] == 'x' && is_hex(s[2]) && is_hex(s[3]);
}

static bool is_printable(u32 code)
{
	return code > 0xa0 && code <= 0x10ffff &&
	       !(code >= 0x2028 && code <= 0x202e) &&	/* line breaks, overrides */
	       !(code >= 0x2066 && code <= 0x2069) &&	/* isolates */
	       !(code >= 0xd800 && code <= 0xdfff) &&
	       code != 0xfeff && code != 0xfffe && code != 0xffff;
}

/* The length of the character at @str, or 0 if its first byte needs an escape. */
static inline size_t plain_length(const char *str)
{
	static const u32 smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const u8 *s = (const u8 *)str;
	size_t len;
	u32 code;

	if (likely(*s < 0x80))
		return *s >= ' ' && *s != 0x7f && !is_escape(str) && !(*s == '^' && s[1] == 'C');
	if (*s < 0xc2 || *s > 0xf4)
		return 0;
	len = *s < 0xe0 ? 2 : *s < 0xf0 ? 3 : 4;
	code = *s & (0x7f >> len);
	for (size_t i = 1; i < len; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (s[i] & 0x3f);
	}
	return code >= smallest[len] && is_printable(code) ? len : 0;
}

/* Write up to the first byte that needs an escape or is in @special, and return its place. */
static const char *write_plain(FILE *out, const char *str, const char *special)
{
	const char *stop = str + strcspn(str, special);
	const char *end = str;
	size_t len;

	while (end < stop && (len = plain_length(end)))
		end += len;
	fwrite_unlocked(str, 1, end - str, out);
	return end;
}

void escape_text(FILE *out, const char *str, const char *also)
{
	while (*(str = write_plain(out, str, also)))
		fprintf(out, "\\x%02x", (u8)*str++);
}

char *escape_copy(char *buf, size_t size, const char *str)
{
	size_t used = 0;

	while (*str) {
		size_t len = plain_length(str);

		if (used + (len ?: 4) >= size)
			break;
		if (len)
			memcpy(buf + used, str, len);
		else
			sprintf(buf + used, "\\x%02x", (u8)*str);
		used += len ?: 4;
		str += len ?: 1;
	}
	buf[used] = '\0';
	return buf;
}

void escape_json(FILE *out, const char *str)
{
	putc_unlocked('"', out);
	for (; *(str = write_plain(out, str, "\"\\<")); str++) {
		if (!plain_length(str))
			fprintf(out, "\\\\x%02x", (u8)*str);
		else if (*str == '<')
			fputs("\\u003c", out);
		else
			fprintf(out, "\\%c", *str);
	}
	putc_unlocked('"', out);
}

void escape_xml(FILE *out, const char *str)
{
	for (; *(str = write_plain(out, str, "<>&\"'")); str++) {
		if (plain_length(str))
			fprintf(out, "&#%d;", *str);
		else
			fprintf(out, "\\x%02x", (u8)*str);
	}
}

size_t unescape(char *str, size_t len)
{
	size_t used = 0;

	for (size_t i = 0; i < len; i++) {
		if (len - i >= 4 && is_escape(str + i) && memcmp(str + i + 2, "00", 2)) {
			str[used++] = hex_value(str[i + 2]) << 4 | hex_value(str[i + 3]);
			i += 3;
		} else {
			str[used++] = str[i];
		}
	}
	return used;
}
