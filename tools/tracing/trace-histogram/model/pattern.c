// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <regex.h>
#include <stdio.h>

#include "base/diag.h"
#include "model/pattern.h"

struct pattern {
	struct pattern *next;
	regex_t regex;
	bool wants_site;
};

/* Copy one expression to @out. A comma ends it, unless escaped or in brackets of any kind. */
static const char *split_expression(const char *text, char *out)
{
	bool in_set = false;
	int nesting = 0;

	for (; *text && (*text != ',' || nesting || in_set); text++) {
		if (in_set) {
			in_set = *text != ']';
		} else if (*text == '\\' && text[1]) {
			if (*++text != ',')
				*out++ = '\\';
		} else if (*text == '[') {
			in_set = true;
		} else if (*text == '(' || *text == '{') {
			nesting++;
		} else if ((*text == ')' || *text == '}') && nesting) {
			nesting--;
		}
		*out++ = *text;
	}
	*out = '\0';
	return text;
}

static int pattern_add(struct pattern **list, const char *option, const char *expression)
{
	struct pattern *pattern;
	char why[128];
	int err;

	if (!*expression) {
		diag_error("%s: an empty expression would match every path", option);
		return -EINVAL;
	}
	pattern = xcalloc(1, sizeof(*pattern));
	err = regcomp(&pattern->regex, expression, REG_EXTENDED);
	if (err) {
		regerror(err, &pattern->regex, why, sizeof(why));
		diag_error("%s: bad regular expression '%s': %s", option, expression, why);
		free(pattern);
		return -EINVAL;
	}
	pattern->wants_site = strstr(expression, "0x") || strstr(expression, "\\[");
	pattern->next = *list;
	*list = pattern;
	return 0;
}

int patterns_add(struct pattern **list, const char *option, const char *text)
{
	char *expression = xstrdup(text);
	int err;

	do {
		text = split_expression(text, expression);
		err = pattern_add(list, option, expression);
	} while (!err && *text++);
	free(expression);
	return err;
}

void patterns_free(struct pattern *list)
{
	while (list) {
		struct pattern *next = list->next;

		regfree(&list->regex);
		free(list);
		list = next;
	}
}

bool patterns_want_sites(const struct pattern *list)
{
	while (list && !list->wants_site)
		list = list->next;
	return list;
}

static bool found_in(const struct pattern *pattern, const char *text)
{
	return !regexec(&pattern->regex, text, 0, NULL, 0);
}

static bool is_all_of(const struct pattern *pattern, const char *text)
{
	regmatch_t match;

	return !regexec(&pattern->regex, text, 1, &match, 0) && !match.rm_so && !text[match.rm_eo];
}

bool patterns_match_text(const struct pattern *list, const char *text)
{
	for (; list; list = list->next) {
		if (found_in(list, text))
			return true;
	}
	return false;
}

bool patterns_match_frame(const struct pattern *list, const struct frame *frame)
{
	char address[24];

	for (; list; list = list->next) {
		if (found_in(list, frame->label) || (frame->file && frame->name &&
						     found_in(list, frame->name)))
			return true;
		if (frame->module && is_all_of(list, basename(frame->module)))
			return true;
		if (!list->wants_site)
			continue;
		sprintf(address, "0x%llx", frame->address);
		if (found_in(list, frame->site) || (frame->address && found_in(list, address)))
			return true;
	}
	return false;
}
