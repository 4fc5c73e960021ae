/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of one binary's symbols. Those of a large C++ program are compressed as they come. */
#ifndef CORE_SYMBOLS_STRTAB_H
#define CORE_SYMBOLS_STRTAB_H

#include <stddef.h>
#include <stdint.h>

/* It starts as zeros. */
struct strtab {
	char *text; /* the first names, and then the block that is being filled */
	size_t used, capacity;
	struct packed_names *packed; /* NULL while there are few */
};

/* @length is below 64 KiB. Gives the name an id, which is higher than all before. */
int strtab_add(struct strtab *strtab, const char *name, size_t length, uint32_t *id);

/* It lasts until the next call. */
const char *strtab_get(const struct strtab *strtab, uint32_t id);

/* The memory that they take. */
size_t strtab_size(const struct strtab *strtab);

void strtab_release(struct strtab *strtab);

#endif
