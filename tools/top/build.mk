# SPDX-License-Identifier: GPL-2.0-only

TOOL_MODULES += ncursesw
BUILD_NEEDS += libncurses-dev=module:ncursesw
TEST_PACKAGES += tmux jq iproute2
