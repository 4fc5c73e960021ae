/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps a way open to the names of each binary, for when its process has gone. */
#ifndef SIDEBAND_SYMBOLS_ORIGINS_H
#define SIDEBAND_SYMBOLS_ORIGINS_H

#include <sys/resource.h>

#include "jit_map.h"
#include "loader.h"
#include "symbols/symbols.h"

struct origin {
	struct binary *binary;
	struct load load;
	struct jit_writer writer;
	bool secured, queued, announced;
	/* The frames whose symbols are still to be emitted. */
	const struct place **waiting;
	size_t nr_waiting, capacity;
	UT_hash_handle hh;
};

struct origins {
	const struct sbmon *mon;
	const struct symbols *symbols;
	struct origin *all;
	rlim_t pins_left;
};

void origins_init(struct origins *origins, const struct sbmon *mon, const struct symbols *symbols);
void origins_release(struct origins *origins);

/* Finds or adds it. NULL if out of memory. */
struct origin *origins_get(struct origins *origins, struct binary *binary);

/* Process @pid has just made @mapping. Only a binary's first mapping costs system calls. */
int origins_secure(struct origins *origins, const struct mapping *mapping, int32_t pid);

/* For a BINARY_JIT, again and again: its map may come late. */
void origins_secure_jit_map(struct origins *origins, struct origin *origin);

/* A descriptor keeps a deleted file on disk and its file system busy. This closes those of no use.
 */
void origins_sweep(struct origins *origins, const struct state *state);

#endif
