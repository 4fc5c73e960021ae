/* SPDX-License-Identifier: GPL-2.0-only */
/* How cells read, and how wide their columns are. */
#ifndef TOOLS_TOP_CELLS_H
#define TOOLS_TOP_CELLS_H

#include "frame.h"

struct figure {
	char text[32];
};

/* A number in about three digits and a unit, or "-" if it is unknown. */
struct figure figure_of(enum column_type type, union cell cell);

#define FIGURE(type, member, value) figure_of(type, (union cell){ .member = (value) }).text

bool cell_is_known(enum column_type type, union cell cell);

/* Safe text for a cell that is a name or a number. It lasts as text_of()'s does. */
const char *cell_text(enum column_type type, union cell cell, struct figure *room);

/* One line about the interval. */
void summary_text(const struct frame *frame, enum tab tab, char *text, size_t size);

/* The width that each column needs for all of @rows; 0 for one that is not listed. */
void measure_columns(const struct layout *layout, const struct row *const *rows, size_t count,
		     int *widths);

/* Narrows the text, or widens the trend, until a row takes @room columns. */
void fit_columns(const struct layout *layout, int *widths, int room);

#endif
