/* SPDX-License-Identifier: GPL-2.0-only */
/* Hands the target's patterns to the programs that match new names in the kernel. */
#ifndef BPF_FILTER_MATCHER_H
#define BPF_FILTER_MATCHER_H

#include "dfa.h"
#include "object/object.h"

struct matcher {
	struct sbmon_bpf *skeleton;
	struct dfa names, paths; /* each is empty unless its programs are loaded */
};

int matcher_plan(struct matcher *matcher, struct sbmon *mon, const struct plan *plan);
int matcher_start(struct matcher *matcher, struct sbmon *mon);

/* So that the kernel can match what is created beneath it. */
void matcher_add_cgroup(const struct matcher *matcher, const struct sbmon_cgroup *cgroup);
void matcher_remove_cgroup(const struct matcher *matcher, const struct sbmon_cgroup *cgroup);

void matcher_release(struct matcher *matcher);

#endif
