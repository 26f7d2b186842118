// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <sys/stat.h>

#include "base/diag.h"
#include "base/intern.h"
#include "host/access.h"
#include "host/claim.h"
#include "host/names.h"
#include "host/tracepoints.h"
#include "host/tracing.h"

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Looks at the one directory, as listing them all is slow. */
bool tracepoint_exists(const char *system, const char *event)
{
	struct stat st;

	return !strchr(event, '/') &&
	       !stat(tracing_path(intern_printf("events/%s/%s/trigger", system, event)), &st);
}

int tracepoints_match(const char *pattern, struct str_list *names)
{
	const char *split = strpbrk(pattern, ":/"), *system = "*", *event = pattern;
	size_t first = names->nr;
	int err = tracing_open();
	char *text, *rest;

	if (err)
		return err;
	if (split) {
		system = split > pattern ? intern_span(span_between(pattern, split)) : "*";
		event = split[1] ? split + 1 : "*";
	}
	if (!is_glob(system) && !is_glob(event) && strcmp(system, "ftrace") &&
	    tracepoint_exists(system, event)) {
		str_list_add(names, intern_printf("%s:%s", system, event));
		return 0;
	}
	text = tracing_read(NULL, "available_events");
	if (!text)
		return access_explain_tracefs("read available_events", -errno);
	for (rest = text; rest;) {
		char *name = strsep(&rest, "\n"), *colon = strchr(name, ':');

		/* Another run's probes could not be removed while we used them. */
		if (!colon || span_starts(span_of(name), CLAIM_PREFIX))
			continue;
		*colon = '\0';
		if (!fnmatch(system, name, 0) && !fnmatch(event, colon + 1, 0))
			str_list_add(names, intern_printf("%s:%s", name, colon + 1));
	}
	free(text);
	if (names->nr > first)
		qsort(names->items + first, names->nr - first, sizeof(*names->items),
		      compare_strings);
	return 0;
}

int tracepoints_explain(const char *pattern)
{
	const char *split = strpbrk(pattern, ":/");
	struct near_names near = { pattern };
	struct str_list all = {};

	tracepoints_match("*", &all);
	for (size_t i = 0; i < all.nr; i++)
		near_names_offer(&near, span_of(split ? all.items[i] :
						strchr(all.items[i], ':') + 1));
	diag_error("no event matches '%s': its module may not be loaded, and 'trace-histogram list' shows what there is%s",
		   pattern, near_names_text(&near));
	free(all.items);
	return -ENOENT;
}

bool tracepoint_is_dynamic(const char *system, const char *event)
{
	char *text = tracing_read(NULL, "dynamic_events");
	bool found = text && (strstr(text, intern_printf(":%s/%s ", system, event)) ||
			      strstr(text, intern_printf(":%s/%s\t", system, event)));

	free(text);
	return found || !strcmp(system, "user_events");
}
