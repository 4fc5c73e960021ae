# SPDX-License-Identifier: GPL-2.0-only
# libiberty demangles without the weight of libstdc++. liblzma unpacks .gnu_debugdata.

LIB_MODULES += liblzma
LIB_PLAIN_LIBS += -liberty
BUILD_NEEDS += liblzma-dev=module:liblzma libiberty-dev=header:libiberty/demangle.h
