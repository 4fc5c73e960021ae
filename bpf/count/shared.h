/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_COUNT_SHARED_H
#define BPF_COUNT_SHARED_H

#include <stdbool.h>

#include "count/records.h"

#define COUNT_IGNORED_SLOTS 4096

static inline __u32 count_hash(__u64 number)
{
	return number * 0x9e3779b97f4a7c15ULL >> 40;
}

/* Where a cgroup that no row covers is listed. A collision costs time, and no count. */
static inline __u32 count_ignored_slot(__u64 id)
{
	return count_hash(id) % COUNT_IGNORED_SLOTS;
}

/* The index has two rows for each CPU: one for even epochs, and one for odd ones. */
static inline __u32 count_index_row(__u32 cpu, bool odd)
{
	return 2 * cpu + odd;
}

/* The arguments of the program that ends the running slice on one CPU. */
struct count_flush {
	__u64 epoch; /* of the charges that follow */
	__u64 on;    /* whether there will be any */
};

/* Its result if it interrupted another of the programs, and has to run again. */
#define FLUSH_BUSY 1

#endif
