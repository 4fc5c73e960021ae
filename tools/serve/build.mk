# SPDX-License-Identifier: GPL-2.0-only

TOOL_MODULES += libevent_extra
TEST_PACKAGES += prometheus curl jq systemd strace iproute2
