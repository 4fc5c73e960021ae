/* SPDX-License-Identifier: GPL-2.0-only */
/* One measurement is any number of the first three records, and then RECORD_USAGE_DONE. */
#ifndef CORE_USAGE_RECORDS_H
#define CORE_USAGE_RECORDS_H

#include "sbmon_records.h"

enum {
	RECORD_USAGE_READINGS = RECORD_KIND(RECORD_FAMILY_USAGE, 1), /* an array, by rising id */
	RECORD_USAGE_HOLDERS = RECORD_KIND(RECORD_FAMILY_USAGE, 2),  /* an array */
	RECORD_USAGE_ATTACHMENT = RECORD_KIND(RECORD_FAMILY_USAGE, 3),
	RECORD_USAGE_DONE = RECORD_KIND(RECORD_FAMILY_USAGE, 4),
};

struct record_usage_reading {
	__u32 id;
	__u32 bytes;
	__u64 runs, run_ns;
	__u64 map_bytes;
};

struct record_usage_holder {
	__u32 id;
	__s32 pid;
	char comm[16];
};

struct record_usage_attachment {
	__u32 id;
	char strings[]; /* two: the kind and the target */
};

#define USAGE_SCANNED 1 /* its holders and attachments replace the earlier ones */

struct record_usage_done {
	__u64 flags;
	__u64 read_at; /* the time of the readings */
	__u64 map_bytes;
};

#endif
