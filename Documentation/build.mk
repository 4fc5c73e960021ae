# SPDX-License-Identifier: GPL-2.0-only

MAN_PAGES := $(patsubst Documentation/%.scd,$(O)/%,$(wildcard Documentation/man/*.scd))

.PHONY: man
all man: $(MAN_PAGES)

# groff ignores scdoc's request not to hyphenate, and would split names such as SBMON_EXEC.
$(O)/man/%: Documentation/man/%.scd | $(O)/.prerequisites
	$(call step,MAN)
	$(Q)scdoc <$< >$@
	$(Q)sed -i '/^\.nh$$/a .nr HY 0' $@
