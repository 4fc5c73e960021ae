/* SPDX-License-Identifier: GPL-2.0-only */
/* What the loaded BPF programs cost, who holds them, and what they are attached to. */
#ifndef SBMON_USAGE_H
#define SBMON_USAGE_H

#include <sbmon/sbmon.h>

#ifdef __cplusplus
extern "C" {
#endif

enum sbmon_usage_flag {
	SBMON_USAGE_TIES = 1 << 0, /* also find holders and attachments */
};

struct sbmon_usage_opts {
	size_t size;
	uint64_t flags; /* enum sbmon_usage_flag */
};

/*
 * Before the start, asks for SBMON_BPF_USAGE: at the start, before each
 * SBMON_TICK, and at the end. While the run lasts the kernel times every BPF
 * program, which takes CAP_SYS_ADMIN. @opts may be NULL.
 */
int sbmon_measure_bpf(struct sbmon *mon, const struct sbmon_usage_opts *opts);

/* A process with a descriptor of the program, or of a link, event or socket that has it. */
struct sbmon_holder {
	int32_t pid;
	char comm[SBMON_COMM_SIZE];
};

struct sbmon_attachment {
	const char *kind;   /* such as "cgroup" or "xdp" */
	const char *target; /* such as "/system.slice" or "eth0"; may be empty */
};

struct sbmon_prog_usage {
	const struct sbmon_prog *prog;
	uint64_t runs, run_ns;		   /* in the interval */
	uint64_t total_runs, total_run_ns; /* whenever anyone had the timing on */
	uint64_t bytes;			   /* of the program itself */
	uint64_t map_bytes;		   /* of its maps, which others may share */

	/* On a large machine these are renewed less often than the rest. */
	const struct sbmon_holder *const *holders;
	const struct sbmon_attachment *const *attachments;
	uint32_t nr_holders, nr_attachments;
};

struct sbmon_bpf_usage {
	uint64_t interval_ns;			     /* 0 at the start */
	const struct sbmon_prog_usage *const *progs; /* those of the target, by rising id */
	uint32_t nr_progs;
	uint64_t map_bytes;  /* of all programs but this handle's, each map once */
	uint64_t own_run_ns; /* of this handle's programs, which are not listed */
};

#ifdef __cplusplus
}
#endif

#endif
