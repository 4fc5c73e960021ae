/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_COUNTER_SHARED_H
#define BPF_COUNTER_SHARED_H

#include "counts/notes.h"

#define COUNT_IGNORED_BITS 12

/* Where a cgroup that no row covers is listed. A collision costs time, and no count. */
static inline __u32 count_ignored_slot(__u64 id)
{
	return id * 0x9e3779b97f4a7c15ULL >> (64 - COUNT_IGNORED_BITS);
}

/* The arguments of the program that ends the running slice on one CPU. */
struct count_flush {
	__u64 epoch; /* of the charges that follow */
	__u64 on;    /* whether there will be any */
};

/* Its result if it interrupted another of the programs, and has to run again. */
#define FLUSH_BUSY 1

#endif
