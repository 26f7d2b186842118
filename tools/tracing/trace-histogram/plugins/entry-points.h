/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The symbols that the plugins export. Every plugin in the process uses the same
 * names, so make them protected: a plugin's own references then bind to its own.
 */
#ifndef PLUGINS_ENTRY_POINTS_H
#define PLUGINS_ENTRY_POINTS_H

#pragma GCC visibility push(protected)

#ifdef TEP_PLUGIN_LOADER
int TEP_PLUGIN_LOADER(struct tep_handle *tep);
int TEP_PLUGIN_UNLOADER(struct tep_handle *tep);
#endif

#ifdef KSHARK_PLOT_PLUGIN_INITIALIZER
int KSHARK_PLOT_PLUGIN_INITIALIZER(struct kshark_data_stream *stream);
int KSHARK_PLOT_PLUGIN_DEINITIALIZER(struct kshark_data_stream *stream);
#endif

#pragma GCC visibility pop

#endif /* PLUGINS_ENTRY_POINTS_H */
