# SPDX-License-Identifier: GPL-2.0

# Made-up traces of any size, for tests and benchmarks.
$(O)/generate: $(O)/tests/tools/generate.o
	$(call say,LINK,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

check-cli: $(O)/generate
check-cli: export GENERATE = $(abspath $(O))/generate

# "make fuzz" goes on for FUZZ_FLAGS=-max_total_time=600, say; "make check" runs it briefly.
FUZZ_CC ?= clang
FUZZ_FLAGS ?= -seed=1 -runs=20000
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all \
	-fno-sanitize-coverage=trace-cmp

# trace.dat is the library's to parse, in a process of its own; tests/tracedat.bats damages some.
fuzz: $(BIN)
	$(Q)$(MAKE) O=$(O)/fuzz CC=$(FUZZ_CC) CFLAGS="$(FUZZ_CFLAGS)" NO_LIBTRACECMD=1 WERROR= \
		NO_LIBTRACEFS=1 NO_LIBDW=1 NO_LIBIBERTY=1 LDFLAGS=-fsanitize=fuzzer \
		MAIN=tests/tools/fuzz LAYERS="base model host perf symbols read write" \
		BIN=$(O)/fuzz/fuzzer
	$(Q)rm -rf $(O)/fuzz/found && mkdir $(O)/fuzz/found
	$(Q)gzip -n <tests/data/paths.txt >$(O)/fuzz/found/gzip
	$(Q)zstd -q <tests/data/paths.txt >$(O)/fuzz/found/zstd
	$(Q)$(abspath $(BIN)) --format pprof --by comm tests/data/hist.txt | zcat -f \
		>$(O)/fuzz/found/pprof
	$(Q)for form in file pipe; do for packing in "" -z; do \
		perl tests/tools/perfdata.pl $$form $$packing <tests/tools/perfdata.txt \
		>$(O)/fuzz/found/perf-$$form$$packing; done; done
	$(Q)iconv -t UTF-16 <tests/data/paths.txt >$(O)/fuzz/found/utf-16
	$(O)/fuzz/fuzzer -max_len=4096 -timeout=120 -close_fd_mask=2 -verbosity=0 -print_funcs=0 \
		-print_final_stats=1 -artifact_prefix=$(O)/fuzz/ $(FUZZ_FLAGS) $(O)/fuzz/found \
		tests/data

CHECKS += fuzz
