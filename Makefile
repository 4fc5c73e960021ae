# SPDX-License-Identifier: GPL-2.0-only
#
#   make          build/sbmon and the libraries
#   make deps     install the Debian packages that are missing
#   make demo     watch a small workload
#   make check    all tests
#   make lint     formatting and static checks
#   make bench    sbmon beside its peers
#   make install  honours PREFIX, LIBDIR and DESTDIR
#   make deb      Debian packages, in build/deb
#
# KERNEL_SRC names a kernel tree to take libperf from. O moves the output,
# V=1 shows the commands, WERROR=1 makes warnings errors, and SANITIZE lists
# sanitizers.

VERSION := 0.1.0
SOVERSION := 0

O ?= build
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man

CFLAGS ?= -O2 -g
# objcopy cannot hide symbols in the objects that link-time optimization makes.
override CFLAGS += -fno-lto
CLANG ?= clang
OBJCOPY ?= objcopy
PKG_CONFIG ?= pkg-config
# Debian keeps it off an ordinary user's PATH.
BPFTOOL ?= $(or $(shell command -v bpftool),/usr/sbin/bpftool)

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:
.DEFAULT_GOAL := all

Q := $(if $(V),,@)
# $(call step,WHAT) announces a recipe and makes its folder.
step = @$(if $(V),,printf '  %-8s %s\n' $(1) $@;) mkdir -p $(@D)
# $(call sources,FOLDER,PATTERN) looks three levels deep.
sources = $(sort $(wildcard $(1)/$(2) $(1)/*/$(2) $(1)/*/*/$(2)))
objects = $(patsubst %.c,$(O)/%.o,$(filter-out %.bpf.c,$(call sources,$(1),*.c)))

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wundef \
	-Wwrite-strings -Wvla -Wformat=2 -Wno-unused-parameter $(if $(WERROR),-Werror)
SANITIZER := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
	-fno-omit-frame-pointer)
# Records are bytes that are read through many struct types.
BASE_CFLAGS := -std=gnu11 -D_GNU_SOURCE -pthread -fPIC -fno-semantic-interposition \
	-fno-strict-aliasing $(SANITIZER)
LINK = $(CC) -pthread $(SANITIZER) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed

# Each layer sees only those below it, and the command sees only the installed headers.
INCLUDES_core := -Icore/include -Icore -DSBMON_VERSION='"$(VERSION)"'
INCLUDES_sideband := $(INCLUDES_core) -Isideband
INCLUDES_bpf := $(INCLUDES_sideband) -Ibpf -isystem $(O)/bpf
INCLUDES_tools := -Icore/include -Itools -isystem $(O)/tools
INCLUDES_tests := $(INCLUDES_bpf) -Itools -Itests
# $(call includes,SOURCE)
includes = $(or $(INCLUDES_$(1)),$(INCLUDES_$(firstword $(subst /, ,$(1)))))

LIB_MODULES := libbpf libevent_core libelf libdw libzstd libpcre2-8
LIB_PLAIN_LIBS :=
TOOL_MODULES := yajl
LIB_LIBS = $(shell $(PKG_CONFIG) --libs $(LIB_MODULES)) $(LIB_PLAIN_LIBS)
TOOL_LIBS = $(shell $(PKG_CONFIG) --libs $(TOOL_MODULES))

LIB_OBJECTS := $(call objects,core) $(call objects,sideband) $(call objects,bpf)
TOOL_OBJECTS := $(call objects,tools)
SHARED := libsbmon.so.$(VERSION)

include tools/packaging/deps.mk
include $(foreach folder,core sideband bpf tools Documentation,$(call sources,$(folder),build.mk))

.PHONY: all clean
all: $(O)/sbmon $(O)/libsbmon.a $(O)/$(SHARED)

$(O)/%.o: %.c | $(O)/.prerequisites
	$(call step,CC)
	$(Q)$(CC) $(BASE_CFLAGS) $(WARNINGS) $(call includes,$<) $(CPPFLAGS) $(CFLAGS) -MD -MP \
		-c -o $@ $<

$(O)/library.o: $(LIB_OBJECTS)
	$(call step,LD)
	$(Q)$(CC) -r -nostdlib -o $@ $^

# With all else made local, even the static archive cannot clash with a program's own libperf.
$(O)/libsbmon.o: $(O)/library.o
	$(call step,OBJCOPY)
	$(Q)$(OBJCOPY) --wildcard --keep-global-symbol='sbmon_*' $< $@

$(O)/libsbmon.a: $(O)/libsbmon.o
	$(call step,AR)
	$(Q)$(AR) rcs $@ $<

$(O)/$(SHARED): $(O)/libsbmon.o core/libsbmon.map
	$(call step,LINK)
	$(Q)$(LINK) -shared -Wl,-soname,libsbmon.so.$(SOVERSION) \
		-Wl,--version-script=core/libsbmon.map -Wl,--no-undefined-version \
		-o $@ $< $(LIB_LIBS) $(LDLIBS)
	$(Q)ln -sf $(SHARED) $(O)/libsbmon.so.$(SOVERSION)
	$(Q)ln -sf $(SHARED) $(O)/libsbmon.so

$(O)/sbmon: $(TOOL_OBJECTS) $(O)/libsbmon.a
	$(call step,LINK)
	$(Q)$(LINK) -o $@ $^ $(TOOL_LIBS) $(LIB_LIBS) $(LDLIBS)

clean:
	$(RM) -r $(O)

-include tests/build.mk
-include $(LIB_OBJECTS:.o=.d) $(TOOL_OBJECTS:.o=.d)
