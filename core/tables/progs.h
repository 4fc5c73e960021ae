/* SPDX-License-Identifier: GPL-2.0-only */
/* BPF programs, joined from KSYMBOL records, an optional RECORD_PROG, and the BPF_EVENT after them.
 */
#ifndef CORE_TABLES_PROGS_H
#define CORE_TABLES_PROGS_H

#include "hash.h"
#include "record.h"

struct state;

struct prog {
	struct sbmon_prog public;
	struct record_prog *details; /* may be NULL */
	uint32_t scan;		     /* the last one that it is known to have lived through */
	uint32_t flags;		     /* SBMON_UNTARGETED, for its load and its unload alike */
	bool announced;
	UT_hash_handle hh;
};

struct prog_symbol;

struct progs {
	struct prog *by_id;
	/* These wait for their BPF_EVENT. */
	struct prog_symbol *symbols;
	size_t nr_symbols;
	struct record_prog *details;
};

struct prog *progs_find(const struct progs *progs, uint32_t id);
void progs_release(struct progs *progs);

int progs_symbol(struct state *state, const struct record *record);
int progs_details(struct state *state, const struct record *record);
int progs_event(struct state *state, const struct record *record);

/* Records were lost, so what waits might be joined to the wrong program. */
void progs_forget_symbols(struct progs *progs);

/* A scan ends: the first drops what it missed, the second announces what it found. */
void progs_sweep(struct state *state);
void progs_announce(struct state *state);

#endif
