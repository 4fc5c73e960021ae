# SPDX-License-Identifier: GPL-2.0-only

LIB_MODULES += libacl
BUILD_NEEDS += libacl1-dev=module:libacl
