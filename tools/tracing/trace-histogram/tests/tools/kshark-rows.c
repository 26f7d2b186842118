// SPDX-License-Identifier: GPL-2.0
/*
 * kshark-rows [-p PLUGIN] [-x SYSTEM/EVENT] [-t TOGGLES] FILE...: print the rows
 * of KernelShark's table as "STREAM CPU EVENT: INFO", through libkshark.
 *
 * -x hides an event, and -t turns the plugin off and on that many times in all.
 * As in KernelShark, only the first file is given the plugin, and is then drawn.
 * The last row comes first, so no hit is formatted after its definition.
 */
#include <libkshark-model.h>
#include <libkshark-tepdata.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct kshark_context *context;

static void need(bool good, const char *what)
{
	if (good)
		return;
	fprintf(stderr, "kshark-rows: cannot %s\n", what);
	exit(EXIT_FAILURE);
}

static struct kshark_plugin_list *load_plugin(const char *file)
{
	struct kshark_plugin_list *plugin;
	int out = dup(STDOUT_FILENO);

	/* The library announces it on standard output. */
	dup2(STDERR_FILENO, STDOUT_FILENO);
	plugin = kshark_register_plugin(context, "callpath", file);
	fflush(stdout);
	dup2(out, STDOUT_FILENO);
	close(out);
	need(plugin && plugin->process_interface, "load the plugin");
	return plugin;
}

static void add_plugin(struct kshark_data_stream *stream, struct kshark_dpi *plugin, int toggles)
{
	struct kshark_dpi_list *use = kshark_register_plugin_to_stream(stream, plugin, true);

	kshark_handle_dpi(stream, use, KSHARK_PLUGIN_INIT);
	need(use->status & KSHARK_PLUGIN_LOADED, "start the plugin");
	while (toggles--) {
		use->status ^= KSHARK_PLUGIN_ENABLED;
		kshark_handle_all_dpis(stream, KSHARK_PLUGIN_UPDATE);
	}
}

static void draw(struct kshark_entry **rows, size_t nr)
{
	struct kshark_trace_histo table = { .data = rows, .data_size = nr };
	struct kshark_cpp_argv argv = { &table };

	for (struct kshark_draw_handler *h = context->stream[0]->draw_handlers; h; h = h->next)
		h->draw_func(&argv, 0, 0, KSHARK_CPU_DRAW);
}

static void print_row(const struct kshark_entry *row)
{
	char *event = kshark_get_event_name(row), *info = kshark_get_info(row);

	printf("%d %d %s: %s\n", row->stream_id, row->cpu, event ?: "?", info ?: "");
	free(event);
	free(info);
}

int main(int argc, char **argv)
{
	struct kshark_plugin_list *plugin = NULL;
	struct kshark_entry **rows = NULL;
	const char *hidden = NULL;
	int option, toggles = 0, first_streams = 0;
	ssize_t nr;

	need(kshark_instance(&context), "start libkshark");
	context->filter_mask = KS_TEXT_VIEW_FILTER_MASK;
	while ((option = getopt(argc, argv, "p:x:t:")) != -1) {
		need(option != '?', "make sense of the options");
		if (option == 'p')
			plugin = load_plugin(optarg);
		else if (option == 'x')
			hidden = optarg;
		else
			toggles = atoi(optarg);
	}

	for (int i = optind; i < argc; i++) {
		int top = kshark_open(context, argv[i]);

		need(top >= 0 && kshark_tep_init_all_buffers(context, top) >= 0, "open a file");
		first_streams = first_streams ?: context->n_streams;
	}
	for (int i = 0; i < context->n_streams; i++) {
		if (plugin && i < first_streams)
			add_plugin(context->stream[i], plugin->process_interface, toggles);
		if (hidden)
			kshark_filter_add_id(context, i, KS_HIDE_EVENT_FILTER,
					     kshark_find_event_id(context->stream[i], hidden));
	}

	nr = kshark_load_all_entries(context, &rows);
	need(nr > 0, "load any entry");
	draw(rows, nr);
	while (nr--) {
		if (rows[nr]->visible & KS_TEXT_VIEW_FILTER_MASK)
			print_row(rows[nr]);
		free(rows[nr]);
	}
	free(rows);
	kshark_free(context);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
