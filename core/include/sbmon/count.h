/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counts events for the target, and breaks them down into rows. Subscribe to
 * SBMON_COUNTS for the readings: one comes just before each SBMON_TICK, and
 * one before SBMON_END. A replay delivers the same ones, without sbmon_count().
 */
#ifndef SBMON_COUNT_H
#define SBMON_COUNT_H

#include <sbmon/sbmon.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Kinds of row. Each kind covers the target by itself, so rows of two kinds overlap. */
enum sbmon_row_kind {
	SBMON_ROW_TOTAL = 1 << 0,  /* if the target is everything, with the idle task */
	SBMON_ROW_CGROUP = 1 << 1, /* with its descendants, and never with the idle task */
	SBMON_ROW_ROOT = 1 << 2,   /* a task that the target names, with what inherited from it */
	SBMON_ROW_PROCESS = 1 << 3,
	SBMON_ROW_THREAD = 1 << 4,
};

enum sbmon_count_flag {
	SBMON_COUNT_PER_CPU = 1 << 0, /* split the total and the cgroups into a row for each CPU */
	SBMON_COUNT_FORGET = 1 << 1,  /* drop a row after the reading that shows it as ended */
};

struct sbmon_count_opts {
	size_t size;
	/* As for "perf stat -e". NULL is perf's default set, and a leading + adds to that. */
	const char *events;
	/*
	 * Paths or regular expressions: each cgroup that matches, now or later,
	 * has a row. NULL with SBMON_ROW_CGROUP is every cgroup.
	 */
	const char *cgroups;
	const char *title; /* the caller's own words, kept in dumps */
	uint32_t rows;	/* enum sbmon_row_kind; 0 is the cgroups if any are named, else the total */
	uint32_t flags; /* enum sbmon_count_flag */
	uint64_t delay_ms; /* follow the target from the start, but count only after this */
};

/* Once, before the start. -EINVAL means that an event or a pattern is malformed or unknown. */
int sbmon_count(struct sbmon *mon, const struct sbmon_count_opts *opts);

/* What an event measures, whichever alias or modifier named it. */
enum sbmon_meaning {
	SBMON_MEANS_OTHER,
	SBMON_MEANS_CPU_TIME,
	SBMON_MEANS_WALL_TIME,
	SBMON_MEANS_CYCLES,
	SBMON_MEANS_INSTRUCTIONS,
	SBMON_MEANS_BRANCHES,
	SBMON_MEANS_BRANCH_MISSES,
	SBMON_MEANS_CACHE_REFERENCES,
	SBMON_MEANS_CACHE_MISSES,
};

struct sbmon_counter {
	const char *name; /* as it was typed */
	const char *unit; /* such as "msec"; may be empty */
	double scale;	  /* from a count to the unit; the clocks count nanoseconds */
	enum sbmon_meaning meaning;
	bool supported; /* if not, its values are zeros */
};

/* This struct never grows, so it can be indexed. */
struct sbmon_value {
	uint64_t count;
	uint64_t enabled_ns; /* how long the row's tasks ran */
	uint64_t running_ns; /* for how much of that the event had a counter */
};

/* The count in the counter's unit, scaled up for the time in which it had no counter. */
double sbmon_estimate(const struct sbmon_counter *counter, const struct sbmon_value *value);

struct sbmon_row {
	enum sbmon_row_kind kind;
	/* Never reused within a run, and the same in each reading. */
	uint64_t serial;
	/* A cgroup's path, which its later namesakes share; a task's latest name; or empty. */
	const char *name;
	uint32_t pattern;	/* a cgroup's first match in the list, from 0 */
	int32_t cpu;		/* -1 unless it is split by CPU */
	int32_t pid, tid, root; /* as in struct sbmon_task; 0 where they do not apply */
	bool ended;		/* the cgroup has been removed, or the task has exited */
	/* One for each counter: since counting began, and since the previous reading. */
	const struct sbmon_value *total, *delta;
};

struct sbmon_counts {
	const char *title;
	uint32_t kinds; /* of the rows that were asked for */
	uint32_t flags; /* enum sbmon_count_flag */
	bool periodic;	/* the run has an interval */
	bool last;
	uint64_t elapsed_ns;  /* since counting began */
	uint64_t interval_ns; /* since the previous reading */
	/* In the last reading, if the target is a command that has ended; else -1. */
	int64_t user_ns, system_ns;

	const struct sbmon_counter *const *counters;
	uint32_t nr_counters;
	/* Oldest first. A cgroup has its row from its creation, and a task once it has run. */
	const struct sbmon_row *const *rows;
	size_t nr_rows;
};

#ifdef __cplusplus
}
#endif

#endif
