/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides where each event's values come from, and tells the counter state. */
#ifndef BPF_COUNT_PLAN_H
#define BPF_COUNT_PLAN_H

#include <sbmon/count.h>

#include "count/records.h"
#include "events/events.h"
#include "live/feature.h"

struct plan {
	struct named_events events;
	char *title, *cgroups;
	uint32_t rows, flags;
	bool has_defaults;

	/* From plan_open() on. */
	uint8_t sources[EVENTS_MAX]; /* enum count_source */
	uint8_t slots[EVENTS_MAX];
	int pmu_maps[COUNT_MAX_PMU_EVENTS]; /* by slot */
	uint32_t nr_pmu_events;
	int directory; /* what other runs may share; -1 without PMU events */
};

/* Release the plan after a failure too. */
int plan_init(struct plan *plan, struct sbmon *mon, const struct sbmon_count_opts *opts);
int plan_open(struct plan *plan, const struct target *target);
/* Opens on @cpu the groups that are not @alive there, which has a bit for each slot. */
int plan_revive(struct plan *plan, int cpu, uint32_t alive);
int plan_emit(const struct plan *plan, struct sbmon *mon);
void plan_release(struct plan *plan);

#endif
