/* SPDX-License-Identifier: GPL-2.0-only */
/* The recent values of a table's rows, for sparklines. An idle row takes no memory. */
#ifndef TOOLS_TOP_TRENDS_H
#define TOOLS_TOP_TRENDS_H

#include "frame.h"

struct trends {
	struct trend *by_key;
};

/* Appends @value to the row's trend, and returns a copy of that in @frame. */
const float *trends_add(struct trends *trends, struct frame *frame, uint64_t key, double value);

/* Forgets the rows that have had no value since the last call. */
void trends_sweep(struct trends *trends);

void trends_release(struct trends *trends);

#endif
