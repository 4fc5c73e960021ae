/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SIDEBAND_SYMBOLS_PRODUCER_H
#define SIDEBAND_SYMBOLS_PRODUCER_H

#include "mapped_files.h"

/*
 * Makes a live run follow address spaces, and emit the symbols that its samples
 * use. Twice is once.
 */
int symbols_add(struct sbmon *mon);

struct mapped_files *symbols_mapped_files(const struct sbmon *mon);

#endif
