// SPDX-License-Identifier: GPL-2.0
/* One page that needs nothing else: page.html, the data, then page.js to draw it. */
#include "base/escape.h"
#include "write/json.h"
#include "write/names.h"

static const char page_html[] = {
#include "write/page.html.inc"
};

static const char page_js[] = {
#include "write/page.js.inc"
};

/* [hits, weight, event or -1, cut, first user frame or -1, [task...], [frames, innermost first]] */
static void write_path(const struct ranking *ranking, const struct rank *rank, struct names *names,
		       FILE *file)
{
	const char *task[RANK_EXTRA_NAMES];
	u32 nr = ranking_task_names(rank, task), user = 0;

	while (user < rank->depth && !(rank->frames[user]->flags & FRAME_USER))
		user++;
	fprintf(file, "[%llu,%llu,%ld,%d,%d,[", rank->measures.hits, rank->measures.sum,
		rank->event ? (long)names_index(names, rank->event) : -1, rank->cut,
		user < rank->depth ? (int)user : -1);
	for (u32 i = 0; i < nr; i++)
		fprintf(file, "%s%zu", i ? "," : "", names_index(names, task[i]));
	fputs("],[", file);
	for (u32 i = 0; i < rank->depth; i++)
		fprintf(file, "%s%zu", i ? "," : "",
			names_index(names, ranking_name(ranking, rank->frames[i])));
	fputs("]]", file);
}

static void html_write(const struct ranking *ranking, const struct output *out)
{
	struct names names = {};
	FILE *file = out->file;

	fputs(page_html, file);
	fputs("<script type=\"application/json\" id=\"data\">{\n", file);
	json_write_summary(ranking, "", file);
	fprintf(file, ",\n\"name_events\": %d,\n\"paths\": [", ranking->name_events);
	for (size_t i = 0; i < ranking->nr_shown && !ferror(file); i++) {
		fputs(i ? ",\n" : "\n", file);
		write_path(ranking, ranking->ranks[i], &names, file);
	}
	fputs("],\n\"names\": [", file);
	for (size_t i = 0; i < names.nr; i++) {
		fputs(i ? ",\n" : "\n", file);
		escape_json(file, names.list[i]);
	}
	fprintf(file, "]}</script>\n<script>\n%s</script>\n</body>\n</html>\n", page_js);
	names_release(&names);
}

static const struct writer html_writer = {
	.name		= "html",
	.names_only	= true,
	.write		= html_write,
};

WRITER(html_writer);
