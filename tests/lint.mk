# SPDX-License-Identifier: GPL-2.0-only
# "make lint" checks everything; "make tidy/core/state.c" runs clang-tidy on one file.

LINT_PACKAGES += clang-format clang-tidy shellcheck
CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy

LINT_FOLDERS := core sideband bpf tools tests Documentation
C_SOURCES := $(shell find $(LINT_FOLDERS) -name '*.c')
C_HEADERS := $(shell find $(LINT_FOLDERS) -name '*.h')
SHELL_SOURCES = $(sort $(shell grep -rIlE '^$(HASH)!.*(sh|bats)$$' $(LINT_FOLDERS) .ci; \
	find $(LINT_FOLDERS) -name '*.bats' -o -name '*.bash'))

# $(call tidy_flags,SOURCE)
tidy_flags = $(if $(filter %.bpf.c,$(1)),$(BPF_CFLAGS),-std=gnu11 -D_GNU_SOURCE \
	$(or $(call includes,$(1)),-Icore/include) $(TIDY_FLAGS_$(1)))

.PHONY: lint lint-cycles lint-format lint-shell format $(C_SOURCES:%=tidy/%)
# The build comes first, as it generates headers.
lint: all
	@$(MAKE) $(JOBS) --keep-going --output-sync lint-cycles lint-format lint-shell $(C_SOURCES:%=tidy/%)

lint-cycles: $(LIB_OBJECTS)
	$(Q)tests/cycles $(filter-out $(O)/libperf/%,$^)

lint-format:
	$(Q)$(CLANG_FORMAT) --dry-run --Werror $(C_SOURCES) $(C_HEADERS)

format:
	$(Q)$(CLANG_FORMAT) -i $(C_SOURCES) $(C_HEADERS)

lint-shell:
	$(Q)shellcheck $(SHELL_SOURCES)

$(C_SOURCES:%=tidy/%): tidy/%:
	$(Q)$(CLANG_TIDY) --quiet $* -- -fno-caret-diagnostics $(call tidy_flags,$*)
