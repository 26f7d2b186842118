/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Escaping names that come from files or traced programs.
 *
 * Control characters, direction overrides and bytes that are not UTF-8 become
 * \xNN in every output, and so does a backslash that would read as such an
 * escape, or a "^C" that would read as a terminal's echo. unescape() therefore
 * gives the original back.
 */
#ifndef BASE_ESCAPE_H
#define BASE_ESCAPE_H

#include <stdio.h>

#include "base/util.h"

/* For a terminal or a text file. The ASCII characters in @also are escaped too. */
void escape_text(FILE *out, const char *str, const char *also);
/* The same into @buf, cut to fit. Returns @buf. */
char *escape_copy(char *buf, size_t size, const char *str);
/* A JSON string with its quotes, which is also safe inside an HTML script element. */
void escape_json(FILE *out, const char *str);
/* For XML or HTML text and attribute values. */
void escape_xml(FILE *out, const char *str);

/* Decode each \xNN of @len bytes at @str, in place. Returns the new length. */
size_t unescape(char *str, size_t len);

#endif /* BASE_ESCAPE_H */
