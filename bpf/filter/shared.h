/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_FILTER_SHARED_H
#define BPF_FILTER_SHARED_H

#include <linux/types.h>
#include <stdbool.h>

#define FILTER_MAX_CGROUPS 65536
#define FILTER_MAX_WANTED 4096

#define FILTER_INHERITS 1    /* what it creates joins too */
#define FILTER_AWAITS_EXEC 2 /* the command, before its exec */

struct filter_member {
	__s32 root;
	__u32 flags;
};

static inline __u32 filter_flags(bool inherits)
{
	return inherits ? FILTER_INHERITS : 0;
}

/* A request to adopt the thread whose id is the key. */
struct filter_wanted {
	struct filter_member member;
	__u64 started_by; /* a task that started later has reused the id */
};

/* What the walk writes for a task that it has adopted, or for each member if asked to. */
struct filter_found {
	__s32 tid;
	__s32 root;
};

#endif
