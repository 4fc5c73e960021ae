/* SPDX-License-Identifier: GPL-2.0-only */
/* Lists as users type them: "1, 2,", "0-3,6", "/system.slice/, user.*". */
#ifndef CORE_LIST_H
#define CORE_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Calls @visit for each item, without its surrounding blanks, until one fails.
 * Empty items are skipped. A comma inside {}, [] or () does not separate.
 */
int list_split(const char *list, int (*visit)(const char *item, void *context), void *context);

/* Sorted, and without repeats. */
struct numbers {
	int32_t *all;
	size_t count, capacity;
};

/* Both add to @numbers, and take NULL as an empty list. */
int numbers_parse_pids(struct numbers *numbers, const char *list);
int numbers_parse_cpus(struct numbers *numbers, const char *list);
/* Adding leaves them out of order until they are sorted. */
int numbers_add_range(struct numbers *numbers, long first, long last);
void numbers_sort(struct numbers *numbers);
bool numbers_has(const struct numbers *numbers, int32_t number);
void numbers_release(struct numbers *numbers);

#endif
