# SPDX-License-Identifier: GPL-2.0-only
# The builds of the waiter workload, whose stacks the profile tests know.

# Those stacks are gcc's, whatever compiles the rest.
$(O)/tests/workloads/waiter: private override CC := gcc
$(O)/tests/workloads/waiter-%: private override CC := gcc

WAITER := tests/workloads/waiter.c
WAITER_FLAGS := -fPIE -pie -fno-optimize-sibling-calls -fno-ipa-cp -fno-ipa-sra -fno-ipa-icf -fno-partial-inlining \
	-fomit-frame-pointer
WORKLOAD_FLAGS_waiter := $(WAITER_FLAGS)
NO_TABLES := -fno-asynchronous-unwind-tables

$(eval $(call workload_variant,waiter-pointers,$(WAITER),$(WAITER_FLAGS) -fno-omit-frame-pointer))
$(eval $(call workload_variant,waiter-debug-frame,$(WAITER),$(WAITER_FLAGS) $(NO_TABLES)))
$(eval $(call workload_variant,waiter-no-tables,$(WAITER),$(WAITER_FLAGS) $(NO_TABLES) -g0 \
	-fno-omit-frame-pointer))
$(eval $(call workload_variant,waiter-other,$(WAITER),$(WAITER_FLAGS) -DNAP=other_nap))
$(eval $(call workload_variant,waiter-plugin.so,$(WAITER),$(WAITER_FLAGS) -fPIC -shared \
	-DNAP=plugin_nap))

$(O)/tests/workloads/swarm: private override CC := gcc
WORKLOAD_FLAGS_swarm := $(WAITER_FLAGS)

$(O)/tests/workloads/plug%: private override CC := gcc
WORKLOAD_FLAGS_plugs := $(WAITER_FLAGS)
$(eval $(call workload_variant,plug.so,tests/workloads/plugs.c,$(WAITER_FLAGS) -fPIC -shared))
$(eval $(call workload_variant,plug-outermost.so,tests/workloads/plugs.c,$(WAITER_FLAGS) -fPIC \
	-shared -DOUTERMOST))

TEST_PACKAGES += libfuse3-dev time
WORKLOAD_FLAGS_stallfs := -lfuse3
