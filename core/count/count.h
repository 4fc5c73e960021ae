/* SPDX-License-Identifier: GPL-2.0-only */
/* The counter state: a consumer that adds the kernel's charges up into rows. */
#ifndef CORE_COUNT_COUNT_H
#define CORE_COUNT_COUNT_H

#include "records.h"
#include "rows.h"
#include "state.h"

#define ROWS_OF_TASKS (SBMON_ROW_ROOT | SBMON_ROW_PROCESS | SBMON_ROW_THREAD)
#define ROWS_KNOWN (SBMON_ROW_TOTAL | SBMON_ROW_CGROUP | ROWS_OF_TASKS)

struct counter {
	struct sbmon_counter public;
	enum count_source source;
	uint32_t slot;
};

/* A removed cgroup. Its last charges are still in the kernel. */
struct tombstone {
	uint64_t id;
	uint64_t removed;
	const struct sbmon_cgroup *cgroup;
	UT_hash_handle hh;
};

struct counts {
	struct state *state;
	struct sbmon_counts public;
	struct counter *counters; /* NULL until the setup */
	uint32_t nr_announced, nr_pmu_events;
	struct patterns patterns; /* with none, every cgroup matches */
	struct numbers cpus;

	struct accounts accounts;
	struct tombstone *tombstones;
	size_t rows_capacity;
	size_t rows_left; /* by the last reading */

	/* After a loss, charges to unknown cgroups wait here for the scan that names them. */
	bool awaits_scan;
	char *deferred;
	size_t nr_deferred, deferred_capacity;
};

static inline size_t charge_size(uint32_t rows, uint32_t nr_pmu_events)
{
	return sizeof(struct count_owner) + (rows & ROWS_OF_TASKS ? sizeof(struct count_task) : 0) +
	       COUNT_WORDS(nr_pmu_events) * sizeof(uint64_t);
}

int counts_register(struct state *state);

/* The first pattern of the rows that no cgroup has matched; NULL if there is none. */
const char *counts_unmatched(const struct state *state);

/* Whether any row takes what a task outside the task target does in @cgroup. */
bool counts_want_cgroup(const struct state *state, const struct sbmon_cgroup *cgroup);

/* setup.c */
int counts_set_up(struct counts *counts, const struct record *record);
int counts_add_event(struct counts *counts, const struct record *record);
void counts_release_setup(struct counts *counts);

/* charges.c */
int counts_add_split(struct counts *counts, const void *key, size_t size,
		     const struct sbmon_row *like);
int counts_charge(struct counts *counts, const void *bytes);

/* reading.c */
int counts_report(struct counts *counts, const struct record_count_reading *body);

static inline struct account *counts_find_path(const struct counts *counts, const char *path)
{
	return accounts_find(&counts->accounts, path, strlen(path) + 1);
}

#endif
