# SPDX-License-Identifier: GPL-2.0-only
# Installation, and Debian packages.

UNITDIR ?= $(PREFIX)/lib/systemd/system
DOCDIR ?= $(DATADIR)/doc/sbmon
INSTALL ?= install

# $(call install_filled,TEMPLATE,PATH)
define install_filled
$(INSTALL) -d $(DESTDIR)$(dir $(2))
sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' \
	-e 's|@VERSION@|$(VERSION)|; s|@LIBS@|$(LIB_LIBS)|; s|/usr/local/bin/|$(BINDIR)/|' \
	-e 's|](Documentation/|](|g' $(1) >$(DESTDIR)$(2)
chmod 644 $(DESTDIR)$(2)
endef

.PHONY: install deb deb-deps
install: all
	$(INSTALL) -D -t $(DESTDIR)$(BINDIR) $(O)/sbmon
	$(INSTALL) -D -m 644 -t $(DESTDIR)$(LIBDIR) $(O)/libsbmon.a $(O)/$(SHARED)
	ln -sf $(SHARED) $(DESTDIR)$(LIBDIR)/libsbmon.so.$(SOVERSION)
	ln -sf $(SHARED) $(DESTDIR)$(LIBDIR)/libsbmon.so
	$(INSTALL) -D -m 644 -t $(DESTDIR)$(INCLUDEDIR)/sbmon core/include/sbmon/*.h
	$(call install_filled,tools/packaging/sbmon.pc.in,$(LIBDIR)/pkgconfig/sbmon.pc)
	$(call install_filled,tools/packaging/sbmon.service,$(UNITDIR)/sbmon.service)
	tools/packaging/install-man.sh $(DESTDIR)$(MANDIR) $(MAN_PAGES)
	$(INSTALL) -D -m 644 tools/packaging/completion.bash \
		$(DESTDIR)$(DATADIR)/bash-completion/completions/sbmon
	$(INSTALL) -D -m 644 tools/packaging/completion.zsh \
		$(DESTDIR)$(or $(ZSHDIR),$(DATADIR)/zsh/site-functions)/_sbmon
	$(INSTALL) -D -m 644 -t $(DESTDIR)$(DOCDIR) Documentation/*.md
	$(INSTALL) -m 644 CHANGELOG.md $(DESTDIR)$(DOCDIR)/NEWS.md
	$(call install_filled,README.md,$(DOCDIR)/README.md)
	$(INSTALL) -D -m 644 -t $(DESTDIR)$(DOCDIR)/examples Documentation/examples/*.c
	$(INSTALL) -D -m 644 -t $(DESTDIR)$(DOCDIR)/images Documentation/images/*
	$(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || ldconfig)

deb: $(KERNEL_READY)
	@REMEDY=deb-deps $(DEPS) check $(DEB_PACKAGES)
	tools/packaging/deb.sh $(O)/deb $(VERSION) $(abspath $(KERNEL_TOOLS)/..)
deb-deps: deps
	@$(DEPS) install $(DEB_PACKAGES)

DEB_PACKAGES := build-essential debhelper
TEST_PACKAGES += $(DEB_PACKAGES) lintian zsh
