# SPDX-License-Identifier: GPL-2.0
$(eval $(call use-library,LIBBPF,libbpf))

EXCLUDE += $(if $(HAVE_LIBBPF),params/btf-none.c,params/btf.c)
EXCLUDE += $(if $(HAVE_LIBDW),params/dwarf-none.c,params/dwarf.c params/location.c)
NEEDS_CAPTURE += params/params.c
