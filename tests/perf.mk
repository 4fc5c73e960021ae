# SPDX-License-Identifier: GPL-2.0-only
# "make perf" builds perf 6.12 with its BPF skeletons, which Debian's perf lacks. The tests have
# it read dumps, and the benchmarks run beside it. PERF_6_12 names one that is built already.

TEST_PACKAGES += flex bison llvm libtraceevent-dev zlib1g-dev

PERF_FOLDER := $(CURDIR)/build/perf
PERF_6_12 ?= $(PERF_FOLDER)/perf
export PERF_6_12

PERF_OPTIONS := BUILD_BPF_SKEL=1 WERROR=0 NO_JEVENTS=1 NO_LIBPYTHON=1 NO_LIBPERL=1 NO_SLANG=1 \
	NO_JVMTI=1 NO_LIBLLVM=1 NO_RUST=1 NO_SHELLCHECK=1
PERF_PARTS := tools include scripts arch/x86 arch/arm64 kernel/bpf lib Makefile

.PHONY: perf
perf: $(PERF_6_12)

# $(call unpack_perf,TARBALL) and $(call build_perf,SOURCE) work in the target's folder.
unpack_perf = mkdir -p $(@D)/source && xz -T0 -dc $(1) | tar -x -C $(@D)/source --strip-components=1 \
	--no-same-owner --wildcards --no-wildcards-match-slash $(PERF_PARTS:%='*/%')
# With an empty environment: perf's makefiles give O, CFLAGS and WERROR meanings of their own.
build_perf = env -i PATH="$$PATH" make -C $(1)/tools/perf O=$(@D) $(PERF_OPTIONS) >$(@D)/log 2>&1 || \
	{ tail -n 30 $(@D)/log; false; }

$(PERF_FOLDER)/perf:
	$(call step,PERF)
	$(if $(KERNEL_SRC),,$(Q)$(call unpack_perf,$(KERNEL_TARBALL)))
	$(Q)$(call build_perf,$(or $(KERNEL_SRC),$(@D)/source))
	$(Q)$(RM) -r $(@D)/source

# The benchmarks' other peer.
PERF_7_3 ?= $(PERF_FOLDER)-7.3/perf
.PHONY: perf-7.3
perf-7.3: $(PERF_7_3)

$(PERF_FOLDER)-7.3/perf:
	$(call step,PERF)
	$(Q)$(RM) -r $(@D)/package && tests/unpack trixie-backports $(@D)/package linux-source-7.3
	$(Q)$(call unpack_perf,$(@D)/package/usr/src/linux-source-7.3.tar.xz)
	$(Q)$(call build_perf,$(@D)/source)
	$(Q)$(RM) -r $(@D)/source $(@D)/package
