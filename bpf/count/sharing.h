/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Runs that count the same PMU event read the same counters.
 *
 * Each run lists the maps of its events in a directory, which is a map too.
 * A later run finds the directories among the kernel's maps, and takes its own
 * references. Nothing is pinned and no run leads, so the kernel frees a counter
 * with its last user, however that ends.
 *
 * Opening a map by its id takes CAP_SYS_ADMIN, so no one else can join. So does
 * making one with BPF_F_ZERO_SEED, so no one else can forge a directory. A run
 * without that capability has counters of its own.
 */
#ifndef BPF_COUNT_SHARING_H
#define BPF_COUNT_SHARING_H

#include "pmu.h"

#define SHARING_MAX_OTHERS 64

struct sharing {
	bool began;
	int directory; /* ours */
	int others[SHARING_MAX_OTHERS];
	size_t nr_others;
};

#define SHARING_NONE ((struct sharing){ .directory = -1 })

/* Fills in the group's maps from another run, or returns false. */
bool sharing_join(struct sharing *sharing, struct pmu_group *group);
void sharing_offer(struct sharing *sharing, const struct pmu_group *group);

/* Returns our directory, to be held for as long as the maps are, or -1. */
int sharing_finish(struct sharing *sharing);

#endif
