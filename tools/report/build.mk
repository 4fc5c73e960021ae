# SPDX-License-Identifier: GPL-2.0-only
# The pprof messages, and the script and style that svg.c embeds.

PPROF := $(O)/tools/report/pprof.pb-c

TOOL_MODULES += libpcre2-8 libprotobuf-c zlib
TOOL_OBJECTS += $(PPROF).o
BUILD_NEEDS += libprotobuf-c-dev=module:libprotobuf-c protobuf-c-compiler=command:protoc-c \
	zlib1g-dev=module:zlib
LINT_PACKAGES += eslint node-typescript

$(PPROF).c $(PPROF).h &: tools/report/pprof.proto | $(O)/.prerequisites
	$(call step,PROTOC)
	$(Q)protoc-c --proto_path=$(<D) --c_out=$(@D) $<

$(PPROF).o: $(PPROF).c
	$(call step,CC)
	$(Q)$(CC) $(BASE_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(O)/tools/report/pprof.o: $(PPROF).h
$(O)/tools/report/svg.o: tools/report/flame.js tools/report/flame.css

.PHONY: lint-script
lint: lint-script
lint-script:
	$(Q)NODE_PATH=/usr/share/nodejs eslint --format unix tools/report/flame.js
	$(Q)tsc --project tools/report
