# SPDX-License-Identifier: GPL-2.0-only

CGROUP_LAYOUT_TESTS += live/count_cgroups
