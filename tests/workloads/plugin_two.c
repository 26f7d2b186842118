// SPDX-License-Identifier: GPL-2.0
// build: -fPIC -shared -fno-optimize-sibling-calls
#include "spin.h"

static NOINLINE void in_plugin_two(void)
{
	spin(8);
}

void run(const char *ms)
{
	while (time_left(ms))
		in_plugin_two();
}
