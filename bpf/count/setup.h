/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides where each event's values come from, and tells the counter state. */
#ifndef BPF_COUNT_SETUP_H
#define BPF_COUNT_SETUP_H

#include <sbmon/count.h>

#include "count/records.h"
#include "events/events.h"
#include "live/producer.h"

struct count_setup {
	struct named_events events;
	char *title, *cgroups;
	uint32_t rows, flags;
	bool has_defaults;

	/* From setup_open() on. */
	uint8_t sources[EVENTS_MAX]; /* enum count_source */
	uint8_t slots[EVENTS_MAX];
	int pmu_maps[COUNT_MAX_PMU_EVENTS]; /* by slot */
	uint32_t nr_pmu_events;
	int directory; /* what other runs may share; -1 without PMU events */
};

/* Release the setup after a failure too. */
int setup_init(struct count_setup *setup, struct sbmon *mon, const struct sbmon_count_opts *opts);
int setup_open(struct count_setup *setup, const struct target *target);
/* Opens on @cpu the groups that are not @alive there, which has a bit for each slot. */
int setup_revive(struct count_setup *setup, int cpu, uint32_t alive);
int setup_emit(const struct count_setup *setup, struct sbmon *mon);
void setup_release(struct count_setup *setup);

#endif
