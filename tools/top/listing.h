/* SPDX-License-Identifier: GPL-2.0-only */
/* A table's rows as the user wants them: filtered and sorted. */
#ifndef TOOLS_TOP_LISTING_H
#define TOOLS_TOP_LISTING_H

#include "frame.h"

#define FILTER_SIZE 128

struct order {
	int column;
	bool reversed; /* otherwise names and ids rise, and amounts fall */
};

struct listing {
	const struct row **rows;
	size_t count;
	int *depths; /* of each row, if they form a tree; else NULL */
};

/*
 * The result lies in the frame's memory. @filter is text to look for, in any
 * letter case. Unless it hides some, children follow their parents.
 */
struct listing listing_of(struct frame *frame, enum tab tab, struct order order,
			  const char *filter);

/* Copies of the rows, in which a tree's paths are cut to their last names and indented. */
const struct row **listing_indented(const struct listing *listing, struct frame *frame,
				    enum tab tab);

bool column_is_sortable(const struct column *column);

/* By title or by JSON key; -1 if there is none to sort by. */
int column_named(const struct layout *layout, const char *name);

/* Whether this order puts small values first. */
bool order_rises(const struct layout *layout, struct order order);

#endif
