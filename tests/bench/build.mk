# SPDX-License-Identifier: GPL-2.0-only
# "make bench" runs all suites; "make bench SUITES='watch replay'" runs those.

BENCH_PACKAGES += forkstat libbpf-tools postgresql redis-server redis-tools stress-ng curl
BENCH_PROGRAMS := $(call programs,bench)

$(BENCH_PROGRAMS): %: %.o $(O)/libsbmon.a
	$(call step,LINK)
	$(Q)$(LINK) -o $@ $^ $(LIB_LIBS) $(LDLIBS)

$(O)/tests/bench/hot-stack: Documentation/examples/hot-stack.c $(O)/libsbmon.a
	$(call step,LINK)
	$(Q)$(LINK) -Icore/include -o $@ $^ $(LIB_LIBS) $(LDLIBS)

.PHONY: bench soak bench-programs
bench-programs: $(BENCH_PROGRAMS) $(O)/sbmon $(O)/tests/bench/hot-stack $(O)/tests/workloads/swarm $(O)/tests/workloads/waiter
bench: bench-deps
	$(Q)$(MAKE) $(JOBS) bench-programs perf perf-7.3
	$(Q)BUILD=$(abspath $(O)) PERF=$(abspath $(PERF_6_12)) PERF_7_3=$(abspath $(PERF_7_3)) \
		tests/bench/run $(SUITES)

soak: bench-deps
	$(Q)$(MAKE) $(JOBS) bench-programs
	$(Q)BUILD=$(abspath $(O)) tests/bench/soak $(MINUTES)

-include $(BENCH_PROGRAMS:=.d)

# So that the peers get real stacks.
$(O)/tests/bench/pingpong.o: override CFLAGS += -fno-omit-frame-pointer
