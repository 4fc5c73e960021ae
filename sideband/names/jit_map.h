/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SIDEBAND_NAMES_JIT_MAP_H
#define SIDEBAND_NAMES_JIT_MAP_H

#include "symbols/binary.h"

/*
 * Opens the perf-PID.map that the process of a BINARY_JIT wrote, by the /tmp
 * and the number that it sees itself. Returns a descriptor, or a negative errno.
 */
int jit_map_open(const struct binary *binary);

#endif
