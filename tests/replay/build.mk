# SPDX-License-Identifier: GPL-2.0-only
# "make capture" records the scenarios again; T=NAME selects some.
# "make capture-release" keeps the dumps of the command RELEASED, which all later ones must read.

RELEASED ?= $(O)/sbmon

.PHONY: capture capture-release
capture: $(O)/sbmon workloads guest-kernels perf
	tests/replay/capture $(T)

# Static, so that a replay finds none of its binaries on the machine that runs the tests.
WORKLOAD_FLAGS_waiter-static = $(WAITER_FLAGS) -static
$(O)/tests/replay/waiter-static: tests/workloads/waiter.c | $(O)/.prerequisites
	$(build_workload)

capture-release: $(RELEASED) $(O)/tests/replay/waiter-static workloads guest-kernels
	folder=tests/replay/releases/$$($< --version | cut -d ' ' -f 2) && mkdir $$folder && \
		tests/vm/run -n 2 -t 200 -a $<:/build/sbmon -a $(word 2,$^) -a /usr/bin/unshare \
		-a tests/replay/release -o $$folder release
