# SPDX-License-Identifier: GPL-2.0-only
# "make perf" builds perf 6.12 with its BPF skeletons, which Debian's perf lacks. The tests have
# it read dumps, and the benchmarks run beside it. PERF_6_12 names one that is built already.

TEST_PACKAGES += flex bison llvm libtraceevent-dev zlib1g-dev

PERF_FOLDER := $(CURDIR)/build/perf
PERF_6_12 ?= $(PERF_FOLDER)/perf
export PERF_6_12

PERF_OPTIONS := BUILD_BPF_SKEL=1 WERROR=0 NO_JEVENTS=1 NO_LIBPYTHON=1 NO_LIBPERL=1 NO_SLANG=1 \
	NO_JVMTI=1 NO_LIBLLVM=1 NO_SHELLCHECK=1
PERF_PARTS := tools include scripts arch/x86 arch/arm64 kernel/bpf lib Makefile

.PHONY: perf
perf: $(PERF_6_12)

# With an empty environment: perf's makefiles give O, CFLAGS and WERROR meanings of their own.
$(PERF_FOLDER)/perf:
	$(call step,PERF)
	$(Q)mkdir -p $(@D)/source
	$(if $(KERNEL_SRC),,$(Q)xz -T0 -dc $(KERNEL_TARBALL) | tar -x -C $(@D)/source \
		--strip-components=1 --no-same-owner --wildcards --no-wildcards-match-slash \
		$(PERF_PARTS:%='*/%'))
	$(Q)env -i PATH="$$PATH" make -C $(or $(KERNEL_SRC),$(@D)/source)/tools/perf O=$(@D) \
		$(PERF_OPTIONS) >$(@D)/log 2>&1 || { tail -n 30 $(@D)/log; false; }
	$(Q)$(RM) -r $(@D)/source
