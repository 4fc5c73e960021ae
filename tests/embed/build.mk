# SPDX-License-Identifier: GPL-2.0-only
# tests/cli/embed.bats compiles this, against an installed copy.

INCLUDES_tests/embed/own-libperf.c = -Icore/include $(LIBPERF_INCLUDES)
