# SPDX-License-Identifier: GPL-2.0-only
# libperf, compiled from the kernel tree.

KERNEL_TOOLS := $(or $(KERNEL_SRC),build/kernel)/tools
KERNEL_ARCH := $(patsubst x86_64,x86,$(patsubst aarch64,arm64,$(shell uname -m)))
KERNEL_READY := $(if $(KERNEL_SRC),$(O)/.prerequisites,build/kernel/.unpacked)

LIBPERF_SOURCES := $(addprefix perf/,core cpumap threadmap evsel evlist mmap xyarray lib) \
	zalloc api/fd/array
LIBPERF_INCLUDES := -DLIBPERF_API= $(addprefix -isystem $(KERNEL_TOOLS)/,lib/perf/include lib \
	include arch/$(KERNEL_ARCH)/include arch/$(KERNEL_ARCH)/include/uapi include/uapi)
LIB_OBJECTS += $(LIBPERF_SOURCES:%=$(O)/libperf/%.o)

# These headers shadow the system's, so only one file of ours sees them.
INCLUDES_sideband/live/evlist.c := $(INCLUDES_sideband) $(LIBPERF_INCLUDES)
$(O)/sideband/live/evlist.o: | $(KERNEL_READY)

build/kernel/.unpacked: | $(O)/.prerequisites
	$(call step,UNPACK)
	$(Q)xz -T0 -dc $(KERNEL_TARBALL) | tar -xm -C $(@D) --strip-components=1 --wildcards \
		--no-same-owner --no-wildcards-match-slash \
		$(foreach part,lib include arch,'*/tools/$(part)') '*/include/uapi'
	$(Q)touch $@

$(O)/libperf/%.o: | $(KERNEL_READY)
	$(call step,CC)
	$(Q)$(CC) $(BASE_CFLAGS) $(LIBPERF_INCLUDES) $(CPPFLAGS) $(CFLAGS) -w \
		-c -o $@ $(KERNEL_TOOLS)/lib/$*.c
