/* SPDX-License-Identifier: GPL-2.0-only */
/* A descriptor scan is a job that finds who holds each program, and what it is attached to. */
#ifndef BPF_USAGE_FD_SCAN_H
#define BPF_USAGE_FD_SCAN_H

#include "object/object.h"

enum {
	ITERATOR_PROGS,
	ITERATOR_LINKS,
	ITERATOR_FILES,
	ITERATOR_TAIL_CALLS,
	ITERATORS
};

struct known_cgroup {
	uint64_t id;
	char *path;
};

struct fd_scan {
	struct job job;
	const struct hierarchy *hierarchy;
	int iterators[ITERATORS];
	struct known_cgroup *cgroups; /* a copy of the table, by rising id */
	size_t nr_cgroups, cgroups_capacity;

	/* What the job leaves. */
	struct queue queue;
	uint64_t cpu_ns;
	struct error error;
};

void fd_scan_init(struct fd_scan *scan, const struct sbmon *mon);
int fd_scan_submit(struct fd_scan *scan, struct sbmon *mon, const struct sbmon_bpf *skeleton);
void fd_scan_release(struct fd_scan *scan);

#endif
