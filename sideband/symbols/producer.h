/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SIDEBAND_SYMBOLS_PRODUCER_H
#define SIDEBAND_SYMBOLS_PRODUCER_H

struct sbmon;

/*
 * Makes a live run follow address spaces, and put the names that its samples
 * use into records. Twice is once.
 */
int names_add(struct sbmon *mon);

#endif
