/* SPDX-License-Identifier: GPL-2.0-only */
/* For a scan: tells of the executable mappings that exist, as the kernel tells of new ones. */
#ifndef SIDEBAND_SYMBOLS_MAPPINGS_H
#define SIDEBAND_SYMBOLS_MAPPINGS_H

#include "live/producer.h"

/* Those of the threads that it has found. */
int scan_mappings(const struct sbmon *mon, struct scan *scan);

/* The kernel's image and its modules. */
void scan_kernel_mappings(const struct sbmon *mon, struct scan *scan);

#endif
