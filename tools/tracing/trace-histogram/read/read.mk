# SPDX-License-Identifier: GPL-2.0
$(eval $(call use-library,ZLIB,zlib))
$(eval $(call use-library,ZSTD,libzstd))
$(eval $(call use-library,JANSSON,jansson))
$(eval $(call use-library,LIBTRACECMD,libtracecmd libtraceevent))
TOOL_LIBS += -pthread

ifndef HAVE_LIBTRACECMD
EXCLUDE += $(wildcard read/tracedat_*.c)
endif
ifndef HAVE_JANSSON
EXCLUDE += read/json_value.c
endif
