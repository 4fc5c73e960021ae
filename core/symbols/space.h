/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An address space: mappings that do not overlap. NULL is the empty one. A
 * change never shows through another reference, so a fork is just space_hold().
 */
#ifndef CORE_SYMBOLS_SPACE_H
#define CORE_SYMBOLS_SPACE_H

#include <stddef.h>
#include <stdint.h>

struct binary;
struct space;

struct mapping {
	uint64_t start, end;
	uint64_t offset; /* of the start, in the binary */
	struct binary *binary;
};

struct space *space_hold(struct space *space);
void space_drop(struct space *space);

/* NULL if nothing is mapped there. */
const struct mapping *space_find(const struct space *space, uint64_t address);

typedef void (*mapping_visitor)(const struct mapping *mapping, void *context);

/* Visits what @before does not have. The time that takes goes by the changes since then. */
void space_visit_changes(const struct space *space, const struct space *before,
			 mapping_visitor visit, void *context);

static inline void space_visit(const struct space *space, mapping_visitor visit, void *context)
{
	space_visit_changes(space, NULL, visit, context);
}

/*
 * Lays @mapping over what was there; without a binary it leaves a hole. After
 * -ENOMEM the space is still valid, but may lack other mappings too.
 */
int space_map(struct space **space, const struct mapping *mapping);

#endif
