# SPDX-License-Identifier: GPL-2.0-only
# Proofs on a new Debian 12, of what is committed. They are not part of "make check".

.PHONY: check-fresh check-install
check-fresh:
	@$(DEPS) install debootstrap git
	tests/fresh/readme $(O)/fresh
check-install:
	@$(DEPS) install debootstrap git e2fsprogs qemu-system-x86
	tests/fresh/install $(O)/fresh
