/* SPDX-License-Identifier: GPL-2.0-only */
/* Emits the symbols that a binary's frames use, each once. */
#ifndef SIDEBAND_SYMBOLS_SAVER_H
#define SIDEBAND_SYMBOLS_SAVER_H

#include "live/queue.h"
#include "symbols/stacks.h"
#include "symbols/table.h"

/* The frames of one binary whose symbols are still to be emitted. It starts as zeros. */
struct unsaved {
	const struct place **places;
	size_t count, capacity;
	bool *saved; /* for each symbol of the table */
	size_t nr_symbols;
	bool announced;
};

int unsaved_add(struct unsaved *unsaved, const struct place *place);
void unsaved_release(struct unsaved *unsaved);

#endif
