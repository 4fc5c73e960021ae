# SPDX-License-Identifier: GPL-2.0-only
# "make fuzz" runs each fuzzer for FUZZ_SECONDS; "make fuzz-quick" is short and repeatable.

TEST_PACKAGES += libclang-rt-dev
FUZZ_SECONDS ?= 600
FUZZERS := $(call programs,fuzz)
FUZZ_MAKE = $(MAKE) $(JOBS) O=$(O)/fuzz CC=$(CLANG) SANITIZE=address,undefined,fuzzer-no-link fuzzers

$(FUZZERS): %: %.o $(O)/library.o
	$(call step,LINK)
	$(Q)$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIB_LIBS) $(LDLIBS)

.PHONY: fuzzers fuzz fuzz-quick fuzz-seeds
fuzzers: $(FUZZERS)
fuzz: $(KERNEL_READY)
	@$(FUZZ_MAKE)
	@tests/fuzz/run $(O)/fuzz -max_total_time=$(FUZZ_SECONDS)
fuzz-quick: $(KERNEL_READY)
	@$(FUZZ_MAKE)
	@$(RM) -r $(O)/fuzz/corpus
	@tests/fuzz/run $(O)/fuzz -seed=1 -runs=5000
fuzz-seeds: $(O)/sbmon workloads guest-kernels perf
	tests/vm/run -n 2 $(GUEST_FILES:%=-a %) -a tests/fuzz/capture -o tests/fuzz/dumps capture

-include $(FUZZERS:=.d)
