// SPDX-License-Identifier: GPL-2.0
#include "capture/options.h"

void capture_opts_release(struct capture_opts *opts)
{
	free(opts->functions.items);
	free(opts->events.items);
	free(opts->pids.items);
	free(opts->filter_pids.items);
	free(opts->cpus.items);
	free(opts->cgroups.items);
	free(opts->debug_dirs.items);
	*opts = (struct capture_opts){};
}
