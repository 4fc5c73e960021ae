# SPDX-License-Identifier: GPL-2.0-only
# What the build needs: "make" names what is missing, and "make deps" installs it.

KERNEL_TARBALL ?= /usr/src/linux-source-6.12.tar.xz

# Each is a Debian package and, for other systems too, the way to tell that it is there.
BUILD_NEEDS = gcc=command:$(firstword $(CC)) libc6-dev=header:stdio.h binutils=command:$(OBJCOPY) \
	clang=command:$(CLANG) bpftool=command:$(BPFTOOL) pkgconf=command:$(PKG_CONFIG) \
	scdoc=command:scdoc libbpf-dev=module:libbpf libevent-dev=module:libevent_core \
	libelf-dev=module:libelf libdw-dev=module:libdw libzstd-dev=module:libzstd \
	libpcre2-dev=module:libpcre2-8 \
	libyajl-dev=module:yajl uthash-dev=header:uthash.h libpfm4-dev=header:perfmon/pfmlib.h \
	$(if $(KERNEL_SRC),,xz-utils=command:xz linux-source-6.12=file:$(KERNEL_TARBALL))
# Other makefiles add plain package names to these.
TEST_PACKAGES :=
LINT_PACKAGES :=
BENCH_PACKAGES :=

DEPS = CC='$(CC)' PKG_CONFIG='$(PKG_CONFIG)' tools/packaging/deps.sh

$(O)/.prerequisites:
	@$(DEPS) check $(BUILD_NEEDS)
	@mkdir -p $(@D) && touch $@

.PHONY: deps test-deps lint-deps bench-deps
deps:
	@$(DEPS) install $(BUILD_NEEDS)
test-deps: deps
	@$(DEPS) install $(TEST_PACKAGES)
lint-deps:
	@$(DEPS) install $(BUILD_NEEDS) $(TEST_PACKAGES) $(LINT_PACKAGES)
bench-deps:
	@$(DEPS) install $(BUILD_NEEDS) $(TEST_PACKAGES) $(BENCH_PACKAGES)
