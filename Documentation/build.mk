# SPDX-License-Identifier: GPL-2.0-only

MAN_PAGES := $(patsubst Documentation/%.scd,$(O)/%,$(wildcard Documentation/man/*.scd))

.PHONY: man
all man: $(MAN_PAGES)

$(O)/man/%: Documentation/man/%.scd | $(O)/.prerequisites
	$(call step,MAN)
	$(Q)scdoc <$< >$@
