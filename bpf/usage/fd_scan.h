/* SPDX-License-Identifier: GPL-2.0-only */
/* A descriptor scan finds who holds each program, and what it is attached to. */
#ifndef BPF_USAGE_FD_SCAN_H
#define BPF_USAGE_FD_SCAN_H

#include "object/object.h"
#include "shared.h"

/* Attachments without a link must be asked for place by place. These are worth asking. */
struct fd_scan_plan {
	uint64_t cgroup_hooks; /* a bit for each enum bpf_attach_type */
	bool xdp, tc;
};

void fd_scan_plan_add(struct fd_scan_plan *plan, const struct usage_item *prog);

int fd_scan_run(struct sbmon *mon, const struct sbmon_bpf *skeleton, const struct fd_scan_plan *plan);

void fd_scan_emit(struct sbmon *mon, uint32_t id, const char *kind, const char *target);

/* The part that asks the network devices of our namespace. */
int fd_scan_devices(struct sbmon *mon, const struct fd_scan_plan *plan);

#endif
