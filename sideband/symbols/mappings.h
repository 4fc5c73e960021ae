/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SIDEBAND_SYMBOLS_MAPPINGS_H
#define SIDEBAND_SYMBOLS_MAPPINGS_H

#include <stdio.h>

#include "live/feature.h"

/* Records executable mappings with their build ids: new ones, present ones, and the kernel's. */
int mappings_add(struct sbmon *mon);
bool mappings_added(struct sbmon *mon);

/* kernel.c */
void mappings_scan_kernel(struct sbmon *mon, uint64_t time);

/* Opens a file of /proc for reading by lines; NULL on failure. */
FILE *mappings_open_proc(struct sbmon *mon, const char *path);

#endif
