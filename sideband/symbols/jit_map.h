/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The perf-PID.map that the process of a BINARY_JIT writes. It grows while the
 * process runs and may be deleted at its end, so it is held open and read last.
 */
#ifndef SIDEBAND_SYMBOLS_JIT_MAP_H
#define SIDEBAND_SYMBOLS_JIT_MAP_H

#include "live/producer.h"
#include "symbols/binary.h"

struct jit_map {
	struct job job;
	struct sbmon *mon;
	struct binary *binary;
	size_t *pins_left;
	bool has_pin;		 /* it may hold one descriptor */
	unsigned int unused_for; /* checks in a row at which no process had the code mapped */
	bool is_read;		 /* or being read */

	/* For the job. Only a living process tells the first four. */
	int tmp_fd;	 /* its /tmp; -1 if that is ours, or unknown */
	int32_t own_pid; /* in its own namespace */
	uid_t uid;
	time_t start;
	int map_fd;
	bool wants_symbols;
	struct table table;
	int error;
};

/* NULL if out of memory. */
struct jit_map *jit_map_new(struct sbmon *mon, struct binary *binary, size_t *pins_left);
void jit_map_free(struct jit_map *jit);

/* While the process lives, again and again: its map may come late. */
void jit_map_find(struct jit_map *jit);

/* Closes the map, having read it into the table if @wants_symbols. */
void jit_map_finish(struct jit_map *jit, bool wants_symbols);

#endif
