/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A profile's dump needs the mappings only of processes that have samples. So it
 * leaves each out at first, and gets it just before the next sample of its process.
 */
#ifndef CORE_SYMBOLS_DEFERRED_H
#define CORE_SYMBOLS_DEFERRED_H

#include "symbols.h"

typedef int (*record_sink)(const struct perf_event_header *header, void *context);

/* Whether the dump leaves out @record, which is about to be applied. */
bool mapping_is_deferred(const struct state *state, const struct record *record);

/* Gives @sink the records for what the dump lacks of the process that @sample is of. */
int mappings_catch_up(struct symbols *symbols, const struct record *sample, record_sink sink,
		      void *context);

#endif
