/* SPDX-License-Identifier: GPL-2.0-only */
/* The memory of maps. The kernel tells it only as text in /proc, so answers are kept. */
#ifndef BPF_USAGE_MAPS_H
#define BPF_USAGE_MAPS_H

#include <sbmon/event.h>

struct map_sizes {
	struct map_size *by_id;
	uint32_t round;
	uint32_t period; /* each map is asked again once in this many rounds */
};

/* Adds up the maps of @prog. */
int map_sizes_of(struct map_sizes *sizes, int proc_fd, const struct sbmon_prog *prog,
		 uint64_t *bytes);

/* Forgets the maps that no program of this round had, and returns the sum of the others. */
uint64_t map_sizes_end_round(struct map_sizes *sizes);

void map_sizes_release(struct map_sizes *sizes);

#endif
