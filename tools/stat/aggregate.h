/* SPDX-License-Identifier: GPL-2.0-only */
/* The figures to print: those of one reading, or the sums of several runs. */
#ifndef TOOLS_STAT_AGGREGATE_H
#define TOOLS_STAT_AGGREGATE_H

#include <sbmon/count.h>

/* Enough of a series for its mean and its spread. */
struct series {
	long double sum, squares;
};

struct cell {
	struct series value;
	uint64_t enabled_ns, running_ns;
};

struct aggregate_row {
	struct sbmon_row row; /* with a name of its own, and without values */
	struct cell cells[];
};

struct aggregate {
	char *title;
	uint32_t kinds, flags;
	struct sbmon_counter *counters;
	size_t nr_counters;
	struct aggregate_row **rows; /* by kind; cgroups as they were named, then by path; by CPU */
	size_t nr_rows;

	uint64_t runs;
	struct series elapsed_ns;
	int64_t user_ns, system_ns; /* of the last run */
};

enum aggregate_flag {
	AGGREGATE_DELTAS = 1 << 0, /* and no task that has not run in the interval */
	AGGREGATE_UNSCALED = 1 << 1,
};

/* Adds a run to @aggregate, which starts as zeros. Returns 0 or -ENOMEM. */
int aggregate_add(struct aggregate *aggregate, const struct sbmon_counts *counts,
		  unsigned int flags);
void aggregate_release(struct aggregate *aggregate);

double aggregate_mean(const struct aggregate *aggregate, const struct series *series);
/* The standard error of that mean. */
double aggregate_error(const struct aggregate *aggregate, const struct series *series);

static inline bool is_task_kind(uint32_t kinds)
{
	return kinds & (SBMON_ROW_ROOT | SBMON_ROW_PROCESS | SBMON_ROW_THREAD);
}

#endif
