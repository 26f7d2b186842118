// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "host/names.h"

#define MAX_COMPARED	96

bool symbol_is_entry(struct span symbol)
{
	const char *dot = span_chr(symbol, '.');

	if (dot && span_find(span_between(dot, symbol.end), ".cold"))
		return false;
	return !span_starts(symbol, "__pfx_") && !span_starts(symbol, "__cfi_") &&
	       !span_starts(symbol, "__ftrace_invalid_address__");
}

bool symbol_is_part(struct span symbol)
{
	return span_find(symbol, ".part.");
}

bool name_suggests_hex(const char *name)
{
	static const char *const endings[] = {
		"flags", "mask", "addr", "address", "caller", "call_site", "_ip",
	};

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		if (span_ends(span_of(name), endings[i]))
			return true;
	}
	return false;
}

bool is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[");
}

/* Insertions, deletions, changes and swaps of neighbours. */
static unsigned int edit_distance(struct span a, struct span b)
{
	u8 cost[MAX_COMPARED + 1][MAX_COMPARED + 1];
	size_t rows = span_len(a), columns = span_len(b);

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			int best = i + j;

			if (i && j) {
				best = min(cost[i - 1][j], cost[i][j - 1]) + 1;
				best = min(best,
					   cost[i - 1][j - 1] + (a.ptr[i - 1] != b.ptr[j - 1]));
			}
			if (i > 1 && j > 1 && a.ptr[i - 1] == b.ptr[j - 2] &&
			    a.ptr[i - 2] == b.ptr[j - 1])
				best = min(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[rows][columns];
}

/* Typing errors are nearest, then names that contain @wanted. ~0 means unrelated. */
static unsigned int name_distance(const char *wanted, struct span name)
{
	size_t len = strlen(wanted), other = span_len(name), slips = len < 6 ? 1 : 2;
	unsigned int distance;

	if (max(len, other) <= MAX_COMPARED && max(len, other) - min(len, other) <= slips) {
		distance = edit_distance(span_of(wanted), name);
		if (distance <= slips)
			return distance;
	}
	return len >= 3 && span_find(name, wanted) ? slips + other - len : ~0U;
}

void near_names_offer(struct near_names *near, struct span name)
{
	unsigned int distance = name_distance(near->wanted, name), at;

	if (!distance || distance == ~0U)
		return;
	for (at = 0; at < near->nr; at++) {
		if (span_is(name, near->names[at]))
			return;
	}
	if (near->nr < MAX_NEAR)
		near->nr++;
	else if (near->distances[--at] <= distance)
		return;
	for (; at && near->distances[at - 1] > distance; at--) {
		near->names[at] = near->names[at - 1];
		near->distances[at] = near->distances[at - 1];
	}
	near->names[at] = intern_span(name);
	near->distances[at] = distance;
}

const char *near_names_text(const struct near_names *near)
{
	const char *text = "; did you mean";

	if (!near->nr)
		return "";
	for (unsigned int i = 0; i < near->nr; i++)
		text = intern_printf("%s%s %s", text, !i ? "" : i + 1 < near->nr ? "," : " or",
				     near->names[i]);
	return intern_printf("%s?", text);
}
