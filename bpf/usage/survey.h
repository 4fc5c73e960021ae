/* SPDX-License-Identifier: GPL-2.0-only */
/* A survey records who holds each program, and what it is attached to. */
#ifndef BPF_USAGE_SURVEY_H
#define BPF_USAGE_SURVEY_H

#include "object/object.h"
#include "shared.h"

/* Attachments without a link must be asked for place by place. These are worth asking. */
struct survey_plan {
	uint64_t cgroup_hooks; /* a bit for each enum bpf_attach_type */
	bool xdp, tc;
};

void survey_plan_add(struct survey_plan *plan, const struct usage_item *prog);

int survey_run(struct sbmon *mon, const struct sbmon_bpf *skeleton, const struct survey_plan *plan);

void survey_note(struct sbmon *mon, uint32_t id, const char *kind, const char *target);

/* The part that asks the network devices of our namespace. */
int survey_devices(struct sbmon *mon, const struct survey_plan *plan);

#endif
