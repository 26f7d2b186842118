# SPDX-License-Identifier: GPL-2.0
PROTOC_C ?= protoc-c

ifneq ($(shell command -v $(PROTOC_C)),)
$(eval $(call use-library,PROTOBUF_C,libprotobuf-c))
endif

ifdef HAVE_PROTOBUF_C
GENERATED += $(O)/model/pprof.pb-c.h
EXTRA_OBJS += $(O)/model/pprof.pb-c.o

$(O)/model/pprof.pb-c.h: model/pprof.proto
	$(call say,PROTOC,$<)
	@mkdir -p $(@D)
	$(Q)$(PROTOC_C) --c_out=$(O) $<

$(O)/model/pprof.pb-c.o: $(O)/model/pprof.pb-c.h $(O)/flags
	$(Q)$(COMPILE) -w -c -o $@ $(@:.o=.c)
endif
