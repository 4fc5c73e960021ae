/* SPDX-License-Identifier: GPL-2.0-only */
/* What a profile holds besides its samples. This is the dump format. */
#ifndef CORE_PROFILE_RECORDS_H
#define CORE_PROFILE_RECORDS_H

#include "sbmon_records.h"

#define RECORD_TIMES RECORD_KIND(RECORD_FAMILY_PROFILE, 1)
#define RECORD_WAKER RECORD_KIND(RECORD_FAMILY_PROFILE, 2)

/* Those of enum sbmon_state that a thread can be in. An off-CPU sample has one as its address. */
#define THREAD_STATES 4

/* Of the record's thread. */
struct record_times {
	__u64 start, end;
	__u64 spent[THREAD_STATES];
	char comm[16];
	__u32 exited;
	__u32 reserved;
};

/* Part of the sample that follows it: perf would not read a sample with more fields. */
struct record_waker {
	__u32 cause; /* enum sbmon_wake_cause */
	__s32 pid, tid;
	__u32 reserved;
	char comm[16];
};

#endif
