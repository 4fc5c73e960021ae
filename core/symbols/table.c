// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "table.h"
#include "util.h"

#define MAX_MIB 80
/* How many symbols before the nearest may still be the one. */
#define MAX_OVERLAP 1024

int table_add_unnamed(struct table *table, const struct symbol *symbol)
{
	/* Sorting takes the symbols' room once more. */
	if (table_size(table) + table->count * sizeof(*symbol) > MAX_MIB << 20)
		return fail(-EFBIG, "a binary's symbols take over %d MiB", MAX_MIB);
	if (array_reserve(&table->all, &table->capacity, table->count + 1, sizeof(*table->all)))
		return -ENOMEM;
	table->all[table->count++] = *symbol;
	table->sorted = false;
	return 0;
}

int table_add(struct table *table, const struct symbol *symbol, const char *name, size_t length)
{
	struct symbol named = *symbol;

	return strtab_add(&table->names, name, MIN(length, SYMBOL_MAX_NAME), &named.name) ?:
		       table_add_unnamed(table, &named);
}

static int by_start(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return a->name < b->name ? -1 : a->name > b->name;
}

static void measure_reach(struct table *table)
{
	uint64_t furthest = 0;

	for (size_t i = 0; i < table->count; i++) {
		struct symbol *symbol = &table->all[i];

		furthest = MAX(furthest, symbol->start + symbol->size);
		symbol->reach = furthest - symbol->start;
	}
	table->sorted = true;
}

/* The kernel's list is, unless it has modules. */
static bool is_in_order(const struct table *table)
{
	for (size_t i = 1; i < table->count; i++)
		if (by_start(&table->all[i - 1], &table->all[i]) > 0)
			return false;
	return true;
}

void table_sort(struct table *table)
{
	uint64_t next = UINT64_MAX;

	if (!is_in_order(table))
		qsort(table->all, table->count, sizeof(*table->all), by_start);
	for (size_t i = table->count; i--;) {
		struct symbol *symbol = &table->all[i];

		if (i + 1 < table->count && symbol[1].start != symbol->start)
			next = symbol[1].start;
		if (symbol->open_ended)
			symbol->size = MIN(symbol->size, next - symbol->start);
	}
	measure_reach(table);
}

static struct symbol *find(const struct table *table, uint64_t offset)
{
	struct symbol *best = NULL;
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->all[middle].start <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t i = low; i-- && low - i <= MAX_OVERLAP;) {
		struct symbol *symbol = &table->all[i];

		if (offset - symbol->start >= symbol->reach)
			break;
		if (offset - symbol->start < symbol->size && (!best || symbol->rank > best->rank))
			best = symbol;
	}
	return best;
}

struct symbol *table_find(struct table *table, uint64_t offset, bool returns)
{
	if (!table->sorted)
		table_sort(table);
	return (returns ? find(table, offset - 1) : NULL) ?: find(table, offset);
}

uint32_t alias_rank(const char *name, size_t length, bool exported)
{
	size_t underscores = 0;

	while (underscores < MIN(length, 3) && name[underscores] == '_')
		underscores++;

	return (3 - underscores) << 16 | exported << 15 |
	       (SYMBOL_MAX_NAME - MIN(length, SYMBOL_MAX_NAME));
}

void table_release(struct table *table)
{
	free(table->all);
	strtab_release(&table->names);
	*table = (struct table){};
}
