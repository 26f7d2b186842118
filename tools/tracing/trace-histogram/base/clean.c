// SPDX-License-Identifier: GPL-2.0
#include "base/clean.h"

#define ESC	0x1b

/* Skip the escape sequence whose ESC is at @p[-1], or return NULL. A newline ends the text. */
static const char *skip_escape(const char *p)
{
	const char *q = p + 1;

	if (*p == '[') {
		while (*q >= ' ' && *q <= '?')
			q++;
		return *q >= '@' && *q <= '~' ? q + 1 : NULL;
	}
	if (*p == '(' && (*q == 'B' || *q == '0'))
		return q + 1;
	if (*p == ']') {
		q += strcspn(q, "\a\033\n\r");
		if (*q == '\a')
			return q + 1;
		if (*q == ESC && q[1] == '\\')
			return q + 2;
	}
	return NULL;
}

char *clean_block(char *start, char *end)
{
	static const char suspects[] = { '\r', ESC, '\xc2', '\0' };
	char *out = end;
	const char *p;

	for (size_t i = 0; i < sizeof(suspects); i++)
		out = memchr(start, suspects[i], out - start) ?: out;

	for (p = out; p < end;) {
		const char *next;
		char c = *p++;

		if (likely(c >= ' ' && c != '\xc2')) {
			*out++ = c;
		} else if (c == '\r') {
			/* Text that was converted to CRLF twice has CR CR LF. */
			for (next = p; next < end && *next == '\r' && next - p < 2;)
				next++;
			if (next < end && *next == '\n')
				p = next + 1;
			*out++ = '\n';
		} else if (c == '\xc2' && *p == '\xa0') {
			*out++ = ' ';
			p++;
		} else if (c == ESC) {
			next = skip_escape(p);
			if (next)
				p = next;
			else
				*out++ = c;
		} else if (c) {
			*out++ = c;
		}
	}
	return out;
}

/* In @shape, '9' is any digit and 'a' any letter. */
static bool eat_shape(struct span *s, const char *shape)
{
	const char *p = s->ptr;

	for (; *shape; shape++, p++) {
		if (p == s->end ||
		    !(*shape == '9' ? is_digit(*p) : *shape == 'a' ? is_alpha(*p) : *p == *shape))
			return false;
	}
	s->ptr = p;
	return true;
}

/* "Dec 25 05:19:10" or "2026-12-25T05:19:10.5+00:00", then "host tag[pid]:". */
static bool eat_syslog(struct span *line)
{
	struct span s = *line, word;

	if (!eat_shape(&s, "aaa 99 99:99:99") && !eat_shape(&s, "aaa  9 99:99:99") &&
	    !eat_shape(&s, "aaa 9 99:99:99") && !eat_shape(&s, "9999-99-99T99:99:99") &&
	    !eat_shape(&s, "9999-99-99 99:99:99"))
		return false;
	span_take(&s, is_not_blank);
	*line = s;
	/* Skip a host and a "tag:", but not the "Call Trace:" of a dmesg that has neither. */
	for (int i = 0; i < 2; i++) {
		word = span_token(&s);
		if (span_is(word, "Call") || span_chr(word, '<') || span_chr(word, '{') ||
		    span_is(word, "Totals:"))
			break;
		if (span_last(word) == ':') {
			*line = s;
			break;
		}
	}
	return true;
}

/* "[  12.345678]", "[Fri Dec 25 05:19:10 2026]", "[  +0.000012]" or a caller id, "[ T123]". */
static bool eat_dmesg(struct span *line)
{
	struct span s = *line;

	if (!span_eat(&s, "["))
		return false;
	span_eat_blanks(&s);
	if (eat_shape(&s, "aaa aaa ") || eat_shape(&s, "aaa99 99:99") ||
	    eat_shape(&s, "aaa 9 99:99")) {
		s.ptr = span_chr(s, ']') ?: s.end;
	} else if (span_eat(&s, "T") || span_eat(&s, "C")) {
		if (span_empty(span_take(&s, is_digit)))
			return false;
	} else {
		span_eat(&s, "+");
		if (span_empty(span_take(&s, is_digit)) || !span_eat(&s, ".") ||
		    span_empty(span_take(&s, is_digit)))
			return false;
	}
	if (!span_eat(&s, "]"))
		return false;
	*line = s;
	return true;
}

void clean_prefix(struct span *line)
{
	while (span_eat(line, ">") || span_eat(line, "^C") || span_eat(line, "\xef\xbb\xbf") ||
	       eat_shape(line, "<9>") || eat_shape(line, "<99>") ||
	       eat_shape(line, "kern  :aaaaaa:") || eat_shape(line, "kern  :aaaaa :") ||
	       eat_shape(line, "kern  :aaaa  :") || eat_shape(line, "kern  :aaa   :") ||
	       span_eat(line, "kernel: ") || eat_syslog(line) || eat_dmesg(line))
		span_eat_blanks(line);
}
