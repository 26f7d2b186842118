# SPDX-License-Identifier: GPL-2.0
NEEDS_CAPTURE += host/claim.c host/functions.c host/programs.c host/tracepoints.c host/tracing.c
EXCLUDE += $(if $(HAVE_LIBTRACEFS)$(HAVE_LIBTRACECMD),,host/fields.c)
