# SPDX-License-Identifier: GPL-2.0-only
# "make capture" records the scenarios again; T=NAME selects some.

.PHONY: capture
capture: $(O)/sbmon workloads guest-kernels perf
	tests/replay/capture $(T)
