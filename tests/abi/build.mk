# SPDX-License-Identifier: GPL-2.0-only
# "make describe-abi" keeps this version's ABI, which tests/cli/abi.bats holds later ones to.

TEST_PACKAGES += abigail-tools

.PHONY: describe-abi
describe-abi: $(O)/$(SHARED)
	mkdir tests/abi/$(VERSION)
	tests/abi/describe core/include $< tests/abi/$(VERSION)
