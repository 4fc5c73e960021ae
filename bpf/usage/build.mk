# SPDX-License-Identifier: GPL-2.0-only
# Only netlink knows of the programs on network devices.

LIB_MODULES += libmnl
BUILD_NEEDS += libmnl-dev=module:libmnl
