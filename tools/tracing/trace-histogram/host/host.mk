# SPDX-License-Identifier: GPL-2.0
NEEDS_CAPTURE += host/claim.c host/functions.c host/tracepoints.c host/tracing.c
