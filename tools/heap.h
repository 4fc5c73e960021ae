/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TOOLS_HEAP_H
#define TOOLS_HEAP_H

#include <sbmon/sbmon.h>

/* sbmon_start(), with fewer page faults. */
int start_on_warm_heap(struct sbmon *mon);

#endif
