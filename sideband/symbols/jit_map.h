/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the perf-PID.map that the process of a BINARY_JIT writes. */
#ifndef SIDEBAND_SYMBOLS_JIT_MAP_H
#define SIDEBAND_SYMBOLS_JIT_MAP_H

#include "symbols/binary.h"

/* What only a living process tells. */
struct jit_writer {
	int tmp_fd;	 /* its /tmp; -1 if that is ours, or unknown */
	int32_t own_pid; /* in its own namespace */
	uid_t uid;
	time_t start;
};

void jit_writer_init(struct jit_writer *writer, const struct binary *binary);

/* Keeps what is known if the process has gone. */
void jit_writer_update(struct jit_writer *writer, const struct binary *binary);

/* Returns a descriptor, or a negative errno. */
int jit_map_open(const struct jit_writer *writer);

#endif
