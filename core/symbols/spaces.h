/* SPDX-License-Identifier: GPL-2.0-only */
/* Changes to the table of address spaces, at the time of @event. */
#ifndef CORE_SYMBOLS_SPACES_H
#define CORE_SYMBOLS_SPACES_H

#include "symbols.h"

/* An empty one in place of the last, or the present one. NULL if out of memory. */
struct address_space *spaces_begin(struct symbols *symbols, const struct sbmon_event *event,
				   int32_t pid);
struct address_space *spaces_get(struct symbols *symbols, const struct sbmon_event *event,
				 int32_t pid);

int spaces_fork(struct symbols *symbols, const struct sbmon_event *event, int32_t pid,
		int32_t ppid);
int spaces_map(struct symbols *symbols, struct address_space *process,
	       const struct mapping *mapping);
void spaces_end(struct symbols *symbols, int32_t pid);
void spaces_release(struct symbols *symbols);

#endif
