# SPDX-License-Identifier: GPL-2.0
#
# Every */*.c and */*/*.c is compiled, and every */*.mk and */*/*.mk is included. A fragment may:
#
#   $(eval $(call use-library,LIBDW,libdw))   if pkg-config knows libdw, link it and
#                                             set HAVE_LIBDW, for make and for C
#   $(eval $(call use-header,LIBIBERTY,libiberty/demangle.h,-liberty))
#                                             the same, without pkg-config
#   EXCLUDE += dir/file.c                     leave a source out
#   GENERATED += $(O)/dir/file.h              make a file before anything is compiled
#   EXTRA_OBJS += $(O)/dir/file.o             link one more object
#   SCRIPTS += name                           install a script beside the tool
#   CHECKS += target, INSTALLS += target      add to "make check", "make install"
#
# NO_LIBDW=1 and its like build without a library. O=dir builds dir/trace-histogram.

VERSION := 1.0

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions

ifeq ($(origin CC),default)
ifneq ($(LLVM),)
CC := $(filter %/,$(LLVM))clang$(filter -%,$(LLVM))
CC += $(if $(CROSS_COMPILE),--target=$(notdir $(CROSS_COMPILE:%-=%)))
else ifneq ($(CROSS_COMPILE),)
CC := $(CROSS_COMPILE)gcc
endif
endif

PKG_CONFIG ?= pkg-config
RST2MAN ?= rst2man
INSTALL ?= install
CFLAGS ?= -O2 -g
WERROR ?= -Werror

# Linux's tools/ Makefiles pass one O= to all tools, and our place in it as subdir=.
# Either way the folder is the user's, so all but the tool goes into one of our own.
ifeq ($(origin O),command line)
OUT := $(if $(O),$(O:%/=%)/$(if $(subdir),$(subdir)/))
else
OUT :=
endif
override O := $(OUT)obj
BIN := $(OUT)trace-histogram
MAIN := main
LAYERS := *
DOCS := ../../../Documentation/tools/trace-histogram

TOOL_CFLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DVERSION='"$(VERSION)"' \
	-I. -I$(O) -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers \
	-Wshadow -Wmissing-prototypes -Wstrict-prototypes $(WERROR)
TOOL_LIBS := -lm

Q := $(if $(V),,@)
say = $(if $(V),,@printf '  %-7s %s\n' $(1) $(2))

define use-library
ifeq ($$(NO_$(1))$$(shell $$(PKG_CONFIG) --exists $(2) 2>/dev/null && echo y),y)
HAVE_$(1) := 1
TOOL_CFLAGS += -DHAVE_$(1) $$(patsubst -I%,-isystem %,$$(shell $$(PKG_CONFIG) --cflags $(2)))
TOOL_LIBS += $$(shell $$(PKG_CONFIG) --libs $(2))
endif
endef

define use-header
ifeq ($$(NO_$(1))$$(shell $$(CC) -E -include $(2) -xc /dev/null >/dev/null 2>&1 && echo y),y)
HAVE_$(1) := 1
TOOL_CFLAGS += -DHAVE_$(1)
TOOL_LIBS += $(3)
endif
endef

all: $(BIN)

include $(sort $(wildcard */*.mk)) $(wildcard */*/*.mk)

SRCS := $(filter-out tests/% obj/% $(O)/% $(EXCLUDE),$(sort $(wildcard $(LAYERS:=/*.c) $(LAYERS:=/*/*.c))))
OBJS := $(SRCS:%.c=$(O)/%.o) $(EXTRA_OBJS)
COMPILE = $(CC) $(TOOL_CFLAGS) $(CPPFLAGS) $(CFLAGS)

$(BIN): $(O)/$(MAIN).o $(OBJS)
	$(call say,LINK,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS) $(LDLIBS)

$(O)/%.o: %.c $(O)/flags | $(GENERATED)
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(COMPILE) -MMD -MP -c -o $@ $<

# Rebuild when the flags change, as they do when a library comes or goes.
$(O)/flags: FORCE
	@mkdir -p $(@D)
	@echo '$(subst ',,$(COMPILE))' | cmp -s - $@ || echo '$(subst ',,$(COMPILE))' > $@

-include $(wildcard $(O)/*.d $(O)/*/*.d $(O)/*/*/*.d)

# Each tests/unit/NAME.c is a cmocka program, linked with all but main.c.
UNITS := $(patsubst %.c,$(O)/%,$(filter-out $(EXCLUDE),$(wildcard tests/unit/*.c)))

$(UNITS): %: %.o $(OBJS)
	$(call say,LINK,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS) $(LDLIBS) -lcmocka

check-unit: $(UNITS)
	$(Q)set -e; for unit in $(abspath $^); do $$unit; done

# The tests/*.bats find the tool on PATH.
check-cli: $(BIN)
	$(Q)PATH="$(dir $(abspath $(BIN))):$$PATH" CORPUS="$(CORPUS)" bats tests/*.bats

check: check-unit check-cli $(CHECKS)

PAGES := $(wildcard $(DOCS)/trace-histogram*.rst $(DOCS)/kmalloc-top.rst)
MANS := $(PAGES:$(DOCS)/%.rst=$(O)/man/%.1)

$(O)/man/%.1: $(DOCS)/%.rst $(wildcard $(DOCS)/common*)
	$(call say,MAN,$@)
	@mkdir -p $(@D)
	$(Q)$(RST2MAN) --halt=warning $< $@

man: $(MANS)

install-bin: $(BIN)
	$(INSTALL) -D -m 755 -t "$(DESTDIR)$(BINDIR)" $(BIN) $(SCRIPTS)
	$(INSTALL) -D -m 644 completion.bash "$(DESTDIR)$(COMPLETIONDIR)/trace-histogram"

ifneq ($(shell command -v $(RST2MAN)),)
install-man: $(MANS)
	$(INSTALL) -D -m 644 -t "$(DESTDIR)$(MANDIR)/man1" $(MANS)
else
install-man:
	@echo "The man pages are not installed: they need $(RST2MAN) (python3-docutils)." >&2
endif

install: install-bin install-man $(INSTALLS)

clean:
	rm -rf $(O) $(BIN)

.DELETE_ON_ERROR:
.PHONY: all check check-unit check-cli man install install-bin install-man clean FORCE
.PHONY: $(CHECKS) $(INSTALLS)
