/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_LIFECYCLE_LIFECYCLE_H
#define BPF_LIFECYCLE_LIFECYCLE_H

#include "live/feature.h"

int lifecycle_add(struct sbmon *mon);

/* For prepare: have records of execs, process ends and cgroup changes, whoever subscribes. */
int lifecycle_use(struct sbmon *mon);

#endif
