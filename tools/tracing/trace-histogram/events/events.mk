# SPDX-License-Identifier: GPL-2.0
NEEDS_CAPTURE += cmd/trace.c $(wildcard events/*.c tests/unit/events-*.c)

# The numbers of system calls are those of the target's headers.
GENERATED += $(O)/events/syscall-numbers.h

$(O)/events/syscall-numbers.h: events/events.mk
	$(call say,GEN,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(CPPFLAGS) -E -dM -include asm/unistd.h -xc /dev/null > $@.macros
	$(Q)sed -n -E -e '/__NR_(syscalls|arch_specific_syscall) /d' \
		-e 's/^#define __NR_([a-z0-9_]+) .*/[__NR_\1] = "\1",/p' $@.macros | sort > $@

# For the guest tests.
$(O)/print-events: $(O)/tests/tools/print-events.o $(BIN)
	$(call say,LINK,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $< $(OBJS) $(TOOL_LIBS) $(LDLIBS)

.PHONY: print-events
print-events: $(O)/print-events
