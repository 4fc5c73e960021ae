# SPDX-License-Identifier: GPL-2.0-only
# The BPF programs, linked into one object and embedded as a skeleton.

BPF_OBJECTS := $(patsubst %.c,$(O)/%.o,$(call sources,bpf,*.bpf.c))
SKELETON := $(O)/bpf/sbmon.skel.h
# The uapi headers want the host's asm/ folder, which the BPF target does not search.
BPF_CFLAGS = -target bpf -mcpu=v3 -std=gnu11 -O2 -g -ffreestanding -fdebug-prefix-map=$(CURDIR)=. \
	-D__TARGET_ARCH_$(KERNEL_ARCH) -idirafter /usr/include/$(shell $(CC) -print-multiarch) \
	-Icore/include -Icore -Isideband -Ibpf -Wall -Wextra -Wno-unused-parameter $(if $(WERROR),-Werror)

$(O)/%.bpf.o: %.bpf.c | $(O)/.prerequisites
	$(call step,BPF)
	$(Q)$(CLANG) $(BPF_CFLAGS) -MD -MP -c -o $@ $<

$(O)/bpf/sbmon.o: $(BPF_OBJECTS)
	$(call step,BPFLINK)
	$(Q)$(BPFTOOL) gen object $@ $^

$(SKELETON): $(O)/bpf/sbmon.o
	$(call step,SKEL)
	$(Q){ echo "// NOLINTBEGIN: generated" && $(BPFTOOL) gen skeleton $< name sbmon_bpf && \
		echo "// NOLINTEND"; } >$@

$(call objects,bpf): | $(SKELETON)

-include $(BPF_OBJECTS:.o=.d)
