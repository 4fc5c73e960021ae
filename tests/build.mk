# SPDX-License-Identifier: GPL-2.0-only
# Builds the test programs and the workloads. Documentation/testing.md has the manual.

TEST_PACKAGES += libcmocka-dev bats jq g++ procps util-linux linux-perf qemu-system-x86 \
	busybox-static cpio

HASH := \#
# All processors, unless the caller has chosen.
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

# $(call programs,FOLDER)
programs = $(patsubst %.c,$(O)/%,$(wildcard tests/$(1)/*.c))
UNIT_TESTS := $(call programs,unit) $(call programs,replay)
LIVE_TESTS := $(call programs,live)
GUEST_ONLY_TESTS := $(call programs,vm)
TEST_PROGRAMS := $(UNIT_TESTS) $(LIVE_TESTS) $(GUEST_ONLY_TESTS)
SUPPORT_OBJECTS := $(call objects,tests/support)

# Tests such as live/cgroups that also run in guests with cgroup v1, and with both versions.
CGROUP_LAYOUT_TESTS := live/cgroups

WORKLOADS := $(call programs,workloads)

# Never sanitized: a workload's faults, threads and stacks are the known answer.
define build_workload
$(call step,CC)
@mkdir -p $(O)/tests/depends
$(Q)$(CC) -std=gnu11 -D_GNU_SOURCE -pthread $(WARNINGS) -Itests -O2 -g -MD -MP \
	-MF $(O)/tests/depends/$(@F).d -o $@ $< $(WORKLOAD_FLAGS_$(@F))
endef

# $(eval $(call workload_variant,NAME,SOURCE,FLAGS)) builds SOURCE once more, as NAME.
define workload_variant
WORKLOADS += $(O)/tests/workloads/$(1)
WORKLOAD_FLAGS_$(1) = $(3)
$(O)/tests/workloads/$(1): $(2) | $(O)/.prerequisites
	$$(build_workload)
endef

$(O)/tests/workloads/%: tests/workloads/%.c | $(O)/.prerequisites
	$(build_workload)

# From an archive, a test takes only the parts that it calls.
$(O)/tests/libsupport.a: $(SUPPORT_OBJECTS)
$(O)/tests/libtools.a: $(TOOL_OBJECTS)
$(O)/tests/libsupport.a $(O)/tests/libtools.a:
	$(call step,AR)
	$(Q)$(RM) $@ && $(AR) qcs $@ $^

$(TEST_PROGRAMS): %: %.o $(O)/library.o $(O)/tests/libsupport.a $(O)/tests/libtools.a
	$(call step,LINK)
	$(Q)$(LINK) -o $@ $^ -lcmocka -lm $(TOOL_LIBS) $(LIB_LIBS) $(LDLIBS)

-include $(wildcard tests/*/build.mk)

.PHONY: workloads test-programs
workloads: $(WORKLOADS)
test-programs: $(TEST_PROGRAMS) $(WORKLOADS) $(O)/sbmon
$(LIVE_TESTS) $(GUEST_ONLY_TESTS): | $(WORKLOADS) $(O)/sbmon

.PHONY: demo
demo: deps
	@$(MAKE) $(JOBS) all $(O)/tests/workloads/actor
	@tests/demo $(O)/sbmon $(O)/tests/workloads/actor

include tests/perf.mk tests/check.mk tests/lint.mk
-include $(TEST_PROGRAMS:=.d) $(SUPPORT_OBJECTS:.o=.d) $(wildcard $(O)/tests/depends/*.d)
