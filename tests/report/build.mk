# SPDX-License-Identifier: GPL-2.0-only
# Workloads and readers for the tests of names and reports.

TEST_PACKAGES += chromium golang-go dwz libxml2-utils strace xz-utils

$(eval $(call workload_variant,impostor,tests/workloads/named.c,-DINNER=impostor))
$(eval $(call workload_variant,named-fp,tests/workloads/named.c,-fno-omit-frame-pointer))
$(eval $(call workload_variant,named-debug-frame,tests/workloads/named.c,-fno-asynchronous-unwind-tables))
WITHOUT_BUILD_ID := -Xlinker --build-id=none
$(eval $(call workload_variant,named-no-id,tests/workloads/named.c,$(WITHOUT_BUILD_ID)))
$(eval $(call workload_variant,impostor-no-id,tests/workloads/named.c,-DINNER=impostor $(WITHOUT_BUILD_ID)))

$(O)/tests/unit/binaries: | $(O)/tests/workloads/named $(O)/tests/workloads/named-debug-frame
