/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A report is made by adding up things that are equal, at each step in a set.
 * It is whole or useless, so running out of memory ends the command.
 */
#ifndef TOOLS_REPORT_SET_H
#define TOOLS_REPORT_SET_H

#include <stddef.h>
#include <stdint.h>

struct member;

/* It starts as zeros. The items never move, and @all may be sorted. */
struct set {
	void **all; /* in the order of their adding */
	size_t count, capacity;
	struct member *table;
};

/*
 * Finds the item that has @key, or adds one: @size bytes of zeros, and behind
 * them a copy of the key with a NUL. A key's padding must be zeros.
 */
void *set_get(struct set *set, const void *key, size_t key_size, size_t size);

/* NULL if there is none. */
void *set_find(const struct set *set, const void *key, size_t key_size);

/* For an item whose last member is its key. */
#define set_item(set, type, key_pointer) \
	((type *)set_get(set, key_pointer, sizeof(((type *)0)->key), offsetof(type, key)))

/* The set's own copy of @text, so that equal texts are equal pointers. NULL stays so. */
const char *set_text(struct set *set, const char *text);

/* How many items were added before @item. */
uint32_t set_number(const void *item);

static inline int ascending(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

void set_sort(struct set *set, int (*compare)(const void *a, const void *b));
void set_release(struct set *set);

/* Makes the array that @array points to hold @count items. New ones are zeros. */
void grow(void *array, size_t *capacity, size_t count, size_t size);

#endif
