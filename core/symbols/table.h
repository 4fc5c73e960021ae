/* SPDX-License-Identifier: GPL-2.0-only */
/* The symbols of one binary, by their place in it. A table starts as zeros. */
#ifndef CORE_SYMBOLS_TABLE_H
#define CORE_SYMBOLS_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "strtab.h"

/* Longer names are cut. */
#define SYMBOL_MAX_NAME 4096

struct symbol {
	uint64_t start;
	uint32_t size;
	uint32_t rank : 31;	 /* where symbols overlap, the highest wins */
	uint32_t open_ended : 1; /* it ends where the next one starts, if that is sooner */
	uint32_t name;		 /* in the table's names */
	uint32_t reach; /* from the start to the furthest end of this and all earlier symbols */
};

struct table {
	struct symbol *all;
	size_t count, capacity;
	struct strtab names;
	bool sorted;
};

/* Pointers into the table do not survive it. */
int table_add(struct table *table, const struct symbol *symbol, const char *name, size_t length);
int table_add_unnamed(struct table *table, const struct symbol *symbol);

static inline size_t table_size(const struct table *table)
{
	return table->count * sizeof(*table->all) + strtab_size(&table->names);
}

/* The first look-up after a change does this too. */
void table_sort(struct table *table);

/*
 * The symbol of a frame. A return address belongs to the call before it, unless
 * nothing is there: a signal handler returns to the start of a function.
 */
struct symbol *table_find(struct table *table, uint64_t offset, bool returns);

/* It lasts until the next call. */
static inline const char *table_name(const struct table *table, const struct symbol *symbol)
{
	return strtab_get(&table->names, symbol->name);
}

/* Ranks the aliases of a function, so that the name that programmers know wins. */
uint32_t alias_rank(const char *name, size_t length, bool exported);

void table_release(struct table *table);

#endif
