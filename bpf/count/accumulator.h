/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes the kernel's charges, an epoch at a time, and turns them into records. */
#ifndef BPF_COUNT_ACCUMULATOR_H
#define BPF_COUNT_ACCUMULATOR_H

#include "object/object.h"

struct accumulator {
	struct sbmon *mon;
	struct sbmon_bpf *skeleton;
	uint32_t epoch; /* 0 until counting begins */
	size_t value_size;
	char *index;
	size_t index_size;
	void *keys, *values; /* of one batch */
	char *body;	     /* of the next record */
	size_t body_size;
};

/* Sizes the maps, before the load. @many says that the owners are cgroups or tasks. */
int accumulator_prepare(struct accumulator *accumulator, size_t charge_size, bool many);

/* After the load. */
int accumulator_open(struct accumulator *accumulator);

/* Ends the running slice on each CPU, so that the next is charged to its present owner. */
int accumulator_flush(struct accumulator *accumulator);

/* Does that too, and begins the next epoch, in which nothing is counted unless @on. */
int accumulator_next_epoch(struct accumulator *accumulator, bool on);

/* Finds the PMU events that still count on @cpu, as a bit for each slot. */
int accumulator_probe(struct accumulator *accumulator, int cpu, bool on, uint32_t *alive);

/* Moves the previous epoch's charges into records. */
int accumulator_collect(struct accumulator *accumulator);

bool accumulator_is_half_full(const struct accumulator *accumulator);
void accumulator_release(struct accumulator *accumulator);

#endif
