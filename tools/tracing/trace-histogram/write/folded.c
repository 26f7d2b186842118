// SPDX-License-Identifier: GPL-2.0
/* One line per path, root first: "a;b;c COUNT". */
#include "base/diag.h"
#include "base/escape.h"
#include "write/writer.h"

/* Escape whatever a reader of folded stacks would take for syntax. */
static void write_name(const char *name, bool first, FILE *file)
{
	struct span text = span_of(name);

	if (is_blank(*name) || span_is(text, "-") || span_is(text, "--") ||
	    (first && (*name == '#' || *name == '>' || *name == '^' || *name == '{')))
		fprintf(file, "\\x%02x", *name++);
	if (is_blank(span_last(text)))
		escape_text(file, name, "; ");
	else if (span_len(text) > 4 && span_last(text) == ']' && text.end[-4] == '_')
		escape_text(file, name, ";[");
	else
		escape_text(file, name, ";");
}

static void folded_write(const struct ranking *ranking, const struct output *out)
{
	const char **names = xcalloc(ranking->max_depth + RANK_EXTRA_NAMES, sizeof(*names));

	for (size_t i = 0; i < ranking->nr_shown && !ferror(out->file); i++) {
		u32 nr = ranking_stack(ranking, ranking->ranks[i], names);

		for (u32 j = 0; j < nr; j++) {
			if (j)
				putc_unlocked(';', out->file);
			write_name(names[j], !j, out->file);
		}
		fprintf(out->file, " %llu\n", ranking_value(ranking, ranking->ranks[i]));
	}
	free(names);

	/* The format has no place for these. */
	for (size_t i = 0; i < ranking->model->nr_losses; i++) {
		const struct loss *loss = &ranking->model->losses[i];

		diag_note("%s=%llu (%s)", loss->name, loss->count, loss->what ?: "a loss");
	}
	if (ranking->model->idle)
		diag_note("idle=%llu (samples left out of the paths)", ranking->model->idle);
}

static const struct writer folded_writer = {
	.name	= "folded",
	.write	= folded_write,
};
WRITER(folded_writer);
