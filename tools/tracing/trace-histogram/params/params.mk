# SPDX-License-Identifier: GPL-2.0
$(eval $(call use-library,LIBBPF,libbpf))

EXCLUDE += $(if $(HAVE_LIBBPF),params/btf-none.c,params/btf.c)
EXCLUDE += $(if $(HAVE_LIBDW),params/dwarf-none.c,params/dwarf.c params/location.c \
	tests/unit/params-dwarf.c)

# This test looks at its own code, whatever flags the tool is built with.
$(O)/tests/unit/params-dwarf.o: private override CFLAGS := -O2 -g
$(O)/tests/unit/params-dwarf: private override LDFLAGS += -Wl,--defsym=_stext=main,-u,_etext
