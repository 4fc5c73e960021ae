/* SPDX-License-Identifier: GPL-2.0-only */
/* The figures to print: those of one reading, or the sums of several runs. */
#ifndef TOOLS_STAT_SHEET_H
#define TOOLS_STAT_SHEET_H

#include <sbmon/count.h>

/* Enough of a series for its mean and its spread. */
struct series {
	long double sum, squares;
};

struct cell {
	struct series value;
	uint64_t enabled_ns, running_ns;
};

struct sheet_row {
	struct sbmon_row row; /* with a name of its own, and without values */
	struct cell cells[];
};

struct sheet {
	char *title;
	uint32_t kinds, flags;
	struct sbmon_counter *counters;
	size_t nr_counters;
	struct sheet_row **rows; /* by kind; cgroups as they were named, then by path; by CPU */
	size_t nr_rows;

	uint64_t runs;
	struct series elapsed_ns;
	int64_t user_ns, system_ns; /* of the last run */
};

enum sheet_flag {
	SHEET_DELTAS = 1 << 0, /* and no task that has not run in the interval */
	SHEET_UNSCALED = 1 << 1,
};

/* Adds a run to @sheet, which starts as zeros. Returns 0 or -ENOMEM. */
int sheet_add(struct sheet *sheet, const struct sbmon_counts *counts, unsigned int flags);
void sheet_release(struct sheet *sheet);

double sheet_mean(const struct sheet *sheet, const struct series *series);
/* The standard error of that mean. */
double sheet_error(const struct sheet *sheet, const struct series *series);

static inline bool is_task_kind(uint32_t kinds)
{
	return kinds & (SBMON_ROW_ROOT | SBMON_ROW_PROCESS | SBMON_ROW_THREAD);
}

#endif
