// SPDX-License-Identifier: GPL-2.0
/* A flame graph, with no script. A diff's boxes are as wide as both sides together. */
#include <math.h>

#include "base/escape.h"
#include "model/calltree.h"
#include "model/diff.h"
#include "write/writer.h"

#define IMAGE_WIDTH	1200
#define MARGIN		10
#define HEADING_HEIGHT	52
#define ROW_HEIGHT	16
#define CHAR_WIDTH	7.25
#define MIN_BOX_WIDTH	0.1

struct flame {
	struct calltree tree;
	const struct ranking *ranking;
	const struct diff *diff;	/* or NULL */
	const char *unit;
	FILE *file;
	double scale;
	double greatest_change;
	u32 levels;
};

static double box_width(const struct flame *flame, const struct calltree_node *node)
{
	return ((double)node->value + node->before) * flame->scale;
}

static bool is_visible(const struct flame *flame, const struct calltree_node *node)
{
	return box_width(flame, node) >= MIN_BOX_WIDTH;
}

static double node_points(const struct diff *diff, const struct calltree_node *node)
{
	return percent(node->value, ranking_whole(diff->after)) -
	       percent(node->before, ranking_whole(diff->before));
}

static double node_change(const struct diff *diff, const struct calltree_node *node)
{
	return diff->by_share ? node_points(diff, node) : (double)node->value - node->before;
}

static void write_fill(const struct flame *flame, const struct calltree_node *node)
{
	u32 hash = 0;

	if (flame->diff) {
		double change = node_change(flame->diff, node);
		int pale = change ? 220 - 110 * sqrt(fabs(change) / flame->greatest_change) : 232;

		fprintf(flame->file, "rgb(%d,%d,%d)", change > 0 ? 255 : pale, pale,
			change < 0 ? 255 : pale);
		return;
	}
	/* A function has the same colour wherever it is. */
	for (const char *c = node->name ?: ""; *c; c++)
		hash = hash * 31 + (u8)*c;
	fprintf(flame->file, "rgb(%u,%u,%u)", 232 + hash % 23, 120 + hash / 23 % 100,
		60 + hash / 2300 % 40);
}

static void write_tooltip(const struct flame *flame, const struct calltree_node *node)
{
	FILE *file = flame->file;

	fputs("<title>", file);
	escape_xml(file, node->name ?: "all");
	if (flame->diff) {
		fprintf(file, " (%llu to %llu ", node->before, node->value);
		escape_xml(file, flame->unit);
		fprintf(file, ", %+.2f points%s)", node_points(flame->diff, node),
			!node->before ? ", new" : !node->value ? ", vanished" : "");
	} else {
		fprintf(file, " (%llu ", node->value);
		escape_xml(file, flame->unit);
		fprintf(file, ", %.2f%%)", percent(node->value, ranking_whole(flame->ranking)));
	}
	fputs("</title>", file);
}

static void write_label(const struct flame *flame, const char *name, double x, int y, double width)
{
	char text[IMAGE_WIDTH / (int)CHAR_WIDTH + 1];
	int room = (width - 6) / CHAR_WIDTH;
	int len = strnlen(name, sizeof(text));

	if (room < 3)
		return;
	if (len > room) {
		for (len = room - 2; len && (name[len] & 0xc0) == 0x80;)
			len--;
	}
	snprintf(text, sizeof(text), "%.*s%s", len, name, name[len] ? ".." : "");
	fprintf(flame->file, "<text x=\"%.1f\" y=\"%d\">", x + 3, y + ROW_HEIGHT - 5);
	escape_xml(flame->file, text);
	fputs("</text>", flame->file);
}

static void write_boxes(const struct flame *flame)
{
	/* Where the next box of each level starts. */
	double *left = xcalloc(flame->levels + 2, sizeof(*left));
	const struct calltree_node *node = &flame->tree.root;

	for (left[0] = MARGIN; node; node = calltree_next(node, is_visible(flame, node))) {
		int y = HEADING_HEIGHT + (flame->levels - 1 - node->level) * ROW_HEIGHT;
		double x = left[node->level], width = box_width(flame, node);

		left[node->level] += width;
		if (!is_visible(flame, node))
			continue;
		left[node->level + 1] = x;
		fputs("<g>", flame->file);
		write_tooltip(flame, node);
		fprintf(flame->file, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"",
			x, y, width, ROW_HEIGHT - 1);
		write_fill(flame, node);
		fputs("\"/>", flame->file);
		write_label(flame, node->name ?: "all", x, y, width);
		fputs("</g>\n", flame->file);
	}
	free(left);
}

static void write_losses(const char *title, const struct ranking *ranking, FILE *file)
{
	for (size_t i = 0; i < ranking->nr_losses; i++) {
		fputs(i ? " " : title, file);
		escape_xml(file, ranking->losses[i].name);
		fprintf(file, "=%llu", ranking->losses[i].count);
	}
}

static void write_heading(const struct flame *flame)
{
	const struct ranking *ranking = flame->ranking;
	FILE *file = flame->file;

	fprintf(file, "<text class=\"heading\" x=\"%d\" y=\"22\">", MARGIN);
	if (flame->diff) {
		fprintf(file, "Change in %s: red grew, blue shrank",
			flame->diff->by_share ? "share" : "count");
	} else {
		fputs(ranking->nr_subjects == 1 ? "Call paths to " : "Call paths", file);
		escape_xml(file, ranking->nr_subjects == 1 ? ranking->subjects[0].name : "");
	}
	fprintf(file, "</text>\n<text x=\"%d\" y=\"40\">", MARGIN);
	if (flame->diff) {
		fprintf(file, "%llu hits before, %llu after; a box is as wide as both together",
			flame->diff->before->total.measures.hits, ranking->total.measures.hits);
		write_losses("; losses before: ", flame->diff->before, file);
	} else {
		fprintf(file, "%llu of %llu hits, in %llu of %llu paths",
			ranking->shown.measures.hits, ranking->total.measures.hits,
			ranking->shown.paths, ranking->total.paths);
	}
	if (flame->diff && flame->diff->nr_uncompared)
		fprintf(file, "; %zu paths not compared", flame->diff->nr_uncompared);
	if (ranking->model->idle)
		fprintf(file, "; %llu idle", ranking->model->idle);
	write_losses(flame->diff ? "; losses after: " : "; losses: ", ranking, file);
	fputs("</text>\n", file);
}

static void flame_write(struct flame *flame)
{
	const struct calltree_node *node = &flame->tree.root;
	const struct ranking *ranking = flame->ranking;
	int height;

	flame->unit = ranking_value_name(ranking);
	flame->scale = (IMAGE_WIDTH - 2 * MARGIN) / fmax((double)node->value + node->before, 1);
	calltree_sort(&flame->tree, false);
	for (; node; node = calltree_next(node, is_visible(flame, node))) {
		if (is_visible(flame, node))
			flame->levels = max(flame->levels, node->level + 1);
		if (flame->diff)
			flame->greatest_change = fmax(flame->greatest_change,
						      fabs(node_change(flame->diff, node)));
	}

	height = HEADING_HEIGHT + flame->levels * ROW_HEIGHT + MARGIN;
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", flame->file);
	fprintf(flame->file,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n",
		IMAGE_WIDTH, height, IMAGE_WIDTH, height);
	fputs("<style>svg { background: #fff } text { font: 12px monospace }\n", flame->file);
	fputs(".heading { font: bold 16px sans-serif }\n", flame->file);
	fputs("rect { stroke: #fff; stroke-width: .3 } g:hover rect { stroke: #000 }</style>\n",
	      flame->file);
	write_heading(flame);
	write_boxes(flame);
	fputs("</svg>\n", flame->file);
	calltree_release(&flame->tree);
}

static void svg_write(const struct ranking *ranking, const struct output *out)
{
	const char **names = xcalloc(ranking->max_depth + RANK_EXTRA_NAMES, sizeof(*names));
	struct flame flame = { .ranking = ranking, .file = out->file };

	for (size_t i = 0; i < ranking->nr_shown; i++)
		calltree_add(&flame.tree, names, ranking_stack(ranking, ranking->ranks[i], names),
			     ranking_value(ranking, ranking->ranks[i]), 0);
	flame_write(&flame);
	free(names);
}

static void svg_write_diff(const struct diff *diff, const struct output *out)
{
	const char **names = xcalloc(MAX_STACK_DEPTH + RANK_EXTRA_NAMES, sizeof(*names));
	const struct ranking *naming = diff->before->name_events ? diff->before : diff->after;
	struct flame flame = { .ranking = diff->after, .diff = diff, .file = out->file };

	for (const struct change *c = diff->changes; c < diff->changes + diff->nr_shown; c++)
		calltree_add(&flame.tree, names, ranking_stack(naming, c->rank, names), c->after,
			     c->before);
	flame_write(&flame);
	free(names);
}

static const struct writer svg_writer = {
	.name		= "svg",
	.names_only	= true,
	.write		= svg_write,
	.write_diff	= svg_write_diff,
};

WRITER(svg_writer);
