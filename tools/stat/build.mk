# SPDX-License-Identifier: GPL-2.0-only

TOOL_LIBS += -lm
