/* SPDX-License-Identifier: GPL-2.0-only */
/* Records bear the kernel's monotonic time, which a time namespace does not shift as it does ours.
 */
#ifndef SIDEBAND_LIVE_CLOCK_H
#define SIDEBAND_LIVE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "sbmon_records.h"

struct clocks {
	int64_t monotonic_shift, boot_shift;
};

void clocks_init(struct clocks *clocks, int proc_fd);

/* Any clock, as this process sees it. */
int64_t read_clock(clockid_t clock);

/* The kernel's CLOCK_MONOTONIC. */
uint64_t clocks_now(const struct clocks *clocks);

/* How far the kernel's CLOCK_BOOTTIME, which runs on during a suspend, is ahead of that. */
int64_t clocks_boot_offset(const struct clocks *clocks);

/* From our own CLOCK_BOOTTIME to the records' clock. A suspend since then makes it early. */
uint64_t clocks_from_boot(const struct clocks *clocks, uint64_t boot_time);

/* Brings @wall up to date. Returns whether the time of day was stepped, or its zone changed. */
bool clocks_update_wall(const struct clocks *clocks, struct record_clock *wall);

#endif
