/* SPDX-License-Identifier: GPL-2.0-only */
/* The records of counting. A charge is also an entry of the accumulator, byte for byte. */
#ifndef CORE_COUNT_RECORDS_H
#define CORE_COUNT_RECORDS_H

#include "sbmon_records.h"

enum count_record_kind {
	RECORD_COUNT_SETUP = RECORD_KIND(RECORD_FAMILY_COUNT, 1),
	RECORD_COUNT_EVENT = RECORD_KIND(RECORD_FAMILY_COUNT, 2),
	RECORD_COUNT_CHARGES = RECORD_KIND(RECORD_FAMILY_COUNT, 3),
	RECORD_COUNT_READING = RECORD_KIND(RECORD_FAMILY_COUNT, 4),
};

#define COUNT_MAX_EVENTS 256
#define COUNT_MAX_PMU_EVENTS 32
#define COUNT_MAX_CPUS 8192

/* The words of a charge. Each PMU event adds its count, enabled time and running time. */
enum count_word {
	WORD_TIME,
	WORD_SWITCHES,
	WORD_MINOR_FAULTS,
	WORD_MAJOR_FAULTS,
	WORD_PMU
};
#define WORDS_PER_PMU_EVENT 3
#define COUNT_WORDS(nr_pmu_events) (WORD_PMU + WORDS_PER_PMU_EVENT * (nr_pmu_events))
#define COUNT_MAX_WORDS COUNT_WORDS(COUNT_MAX_PMU_EVENTS)

/* Only in the setup record, beside enum sbmon_count_flag. */
#define COUNT_PERIODIC 0x80000000U

/* The first of them all. A RECORD_COUNT_EVENT for each event follows. */
struct record_count_setup {
	__u32 rows; /* enum sbmon_row_kind */
	__u32 flags;
	__u32 nr_events, nr_pmu_events;
	char strings[]; /* the title, the cgroups, and the CPUs that are counted */
};

/* Where an event's values come from. */
enum count_source {
	SOURCE_NONE, /* it is not supported */
	SOURCE_TIME,
	SOURCE_SWITCHES,
	SOURCE_FAULTS,
	SOURCE_MINOR_FAULTS,
	SOURCE_MAJOR_FAULTS,
	SOURCE_DURATION,
	SOURCE_PMU,
};

struct record_count_event {
	__u64 scale; /* the bits of a double */
	__u32 source;
	__u32 slot;	/* which of the PMU events it is */
	__u32 meaning;	/* enum sbmon_meaning */
	char strings[]; /* the name and the unit */
};

#define OWNER_COUNTED 1
#define OWNER_MEMBER 2 /* the target names the task, in whichever cgroup */
#define OWNER_IDLE 4
#define OWNER_ODD_EPOCH 8 /* means nothing outside the kernel */

/*
 * RECORD_COUNT_CHARGES is an array. An item is an owner; then its task, if the
 * run has rows of tasks; then the words. What no row tells apart is 0.
 */
struct count_owner {
	__u64 cgroup;
	__u64 start_time; /* with the next field, this names a thread for ever */
	__u32 thread;	  /* in the initial pid namespace */
	__u16 cpu;
	__u16 flags;
};

struct count_task {
	__u64 process_start_time;
	__u32 process;
	__s32 pid, tid, root; /* in the monitor's pid namespace */
	__u64 named;	      /* when the names were read */
	char comm[16], process_comm[16];
};

#define READING_DELIVER 1 /* subscribers get the rows */
#define READING_LAST 2

/* The charges so far cover all that ran before this time. */
struct record_count_reading {
	__u64 time;
	__u64 began; /* when counting did */
	__s64 user_ns, system_ns;
	__u64 flags;
};

#endif
