# SPDX-License-Identifier: GPL-2.0-only
# Runs the tests. Each suite prints its results through tests/tap, and tests/tally adds them up.

GUEST_SERIES ?= 6.1 6.12
GUEST_CPUS ?= 4
GUEST_KERNELS ?= build/guest-kernels
GUEST_FILES += $(PERF_6_12):/usr/bin/perf /usr/bin/setpriv /usr/bin/unshare
export O GUEST_KERNELS

# T='tasks targets' selects the programs and bats files of those names.
selected = $(if $(T),$(filter $(foreach name,$(T),%/$(name) %/$(name).bats),$(1)),$(1))

CHECKED_UNIT := $(call selected,$(UNIT_TESTS))
CHECKED_LIVE := $(call selected,$(LIVE_TESTS))
CHECKED_CLI := $(call selected,$(wildcard tests/cli/*.bats))
CHECKED_IN_v2 := $(call selected,$(LIVE_TESTS) $(GUEST_ONLY_TESTS))
CHECKED_IN_v1 := $(call selected,$(CGROUP_LAYOUT_TESTS:%=$(O)/tests/%))
CHECKED_IN_hybrid := $(CHECKED_IN_v1)

# "make check-quick" runs all that needs no guest and no sanitizer, but for these slow ones.
NOT_QUICK := cli/package.bats live/count_cgroups live/profile_times live/symbols
CHECKED_QUICK := $(filter-out $(addprefix %/,$(NOT_QUICK)), \
	$(CHECKED_UNIT) $(CHECKED_LIVE) $(CHECKED_CLI))

SANITIZERS_asan := address,undefined
SANITIZERS_tsan := thread

# $(call suite_sanitized,NAME)
suite_sanitized = echo '$(HASH) With -fsanitize=$(SANITIZERS_$(1))'; \
	tests/tap $(patsubst $(O)/%,$(O)/$(1)/%,$(CHECKED_UNIT) $(CHECKED_LIVE));
# $(call boot,SERIES,LAYOUT,PROGRAMS); 1 is the status of failures that have been counted.
boot = $(if $(3),echo '$(HASH) On Linux $(1) with cgroup $(2)'; \
	tests/vm/run -k $(1) -c $(2) -n $(GUEST_CPUS) -t 1800 $(GUEST_FILES:%=-a %) \
	tap $(3:$(O)/%=/build/%) || [ $$? = 1 ] || \
	printf '\nnot ok - the %s guest did not finish %s\n' '$(1) $(2)' '$(notdir $(3))';)
# $(call suite_guest,SERIES,LAYOUT) boots for six programs at a time, so that a crash hides few results.
suite_guest = $(call boots,$(1),$(2),$(CHECKED_IN_$(2)))
boots = $(if $(3),$(call boot,$(1),$(2),$(wordlist 1,6,$(3))) \
	$(call boots,$(1),$(2),$(wordlist 7,$(words $(3)),$(3))))
suite_guests = $(foreach series,$(GUEST_SERIES),$(foreach layout,v2 v1 hybrid, \
	$(call suite_guest,$(series),$(layout))))

.PHONY: check check-quick check-unit check-live check-cli check-guests check-asan check-tsan \
	programs-checked programs-asan programs-tsan guest-kernels

# Only after "test-deps" can make see what the packages brought.
check: test-deps
	@$(MAKE) $(JOBS) all programs-checked programs-asan programs-tsan guest-kernels perf
	@{ tests/tap $(CHECKED_UNIT) $(CHECKED_LIVE) $(CHECKED_CLI); \
		$(call suite_sanitized,asan) $(call suite_sanitized,tsan) $(suite_guests) } | tests/tally

check-quick: test-deps
	@$(MAKE) $(JOBS) all $(WORKLOADS) $(filter-out %.bats,$(CHECKED_QUICK)) perf
	@{ tests/tap $(CHECKED_QUICK); \
		echo '$(HASH) Left to "make check": guests, sanitizers, $(NOT_QUICK)'; } | tests/tally

programs-checked: $(CHECKED_UNIT) $(CHECKED_IN_v2) $(WORKLOADS)
programs-asan programs-tsan: programs-%: $(KERNEL_READY)
	@$(MAKE) O=$(O)/$* SANITIZE=$(SANITIZERS_$*) programs-checked

guest-kernels:
	@tests/vm/qemu >/dev/null
	@for series in $(GUEST_SERIES); do tests/vm/kernel $$series >/dev/null || exit; done

check-unit: $(CHECKED_UNIT)
check-live: $(CHECKED_LIVE)
check-unit check-live:
	@tests/tap $^ | tests/tally
check-cli: all $(WORKLOADS) perf
	@tests/tap $(CHECKED_CLI) | tests/tally
check-asan check-tsan: check-%: programs-%
	@{ $(call suite_sanitized,$*) } | tests/tally
check-guests: $(CHECKED_IN_v2) guest-kernels perf
	@{ :; $(suite_guests) } | tests/tally
