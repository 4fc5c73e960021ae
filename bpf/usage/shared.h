/* SPDX-License-Identifier: GPL-2.0-only */
/* What the iterators write. */
#ifndef BPF_USAGE_SHARED_H
#define BPF_USAGE_SHARED_H

#include <linux/types.h>

struct usage_item {
	__u32 id;
	__u32 pages;
	__u32 type, attach_type;
	__u64 runs, run_ns;
};

/* What refers to a program. The others are the kernel's link types. */
enum {
	REFERENCE_HOLDER = 256,
	REFERENCE_SOCKET,
	REFERENCE_TAIL_CALL,
};

struct reference_item {
	__u32 id;
	__u32 kind;
	__u64 number; /* of the process, the cgroup or the map */
	char name[64];
};

#endif
