# SPDX-License-Identifier: GPL-2.0
NEEDS_CAPTURE += cmd/trace.c $(wildcard trace/*.c tests/unit/trace-*.c)

# The numbers of system calls and errors are those of the target's headers.
GENERATED += $(O)/trace/syscall-numbers.h $(O)/trace/error-numbers.h
list-macros = $(CC) $(CPPFLAGS) -E -dM -include $(1) -xc /dev/null > $@.macros

$(O)/trace/syscall-numbers.h: trace/trace.mk
	$(call say,GEN,$@)
	@mkdir -p $(@D)
	$(Q)$(call list-macros,asm/unistd.h)
	$(Q)sed -n -E -e '/__NR_(syscalls|arch_specific_syscall) /d' \
		-e 's/^#define __NR_([a-z0-9_]+) .*/[__NR_\1] = "\1",/p' $@.macros | sort > $@

$(O)/trace/error-numbers.h: trace/trace.mk
	$(call say,GEN,$@)
	@mkdir -p $(@D)
	$(Q)$(call list-macros,asm/errno.h)
	$(Q)sed -n -E 's/^#define (E[A-Z0-9]+) [0-9]+$$/[\1] = "\1",/p' $@.macros | sort > $@

# For the guest tests.
$(O)/print-events: $(O)/tests/tools/print-events.o $(BIN)
	$(call say,LINK,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $< $(OBJS) $(TOOL_LIBS) $(LDLIBS)

.PHONY: print-events
print-events: $(O)/print-events
