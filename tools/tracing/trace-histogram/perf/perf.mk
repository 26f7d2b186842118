# SPDX-License-Identifier: GPL-2.0
NEEDS_CAPTURE += perf/dispatch.c perf/events.c perf/stream.c
