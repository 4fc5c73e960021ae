/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens events on every CPU. Maps hold them open, so they take no descriptors. */
#ifndef BPF_COUNT_PMU_H
#define BPF_COUNT_PMU_H

#include "count/records.h"
#include "events/events.h"

/* Events that are on the PMU together, or not at all. */
struct pmu_group {
	const struct named_event *events[COUNT_MAX_PMU_EVENTS];
	int maps[COUNT_MAX_PMU_EVENTS]; /* perf event arrays; -1 if the event is not supported */
	size_t count;
};

/* Makes the maps, which are the caller's to close. */
int pmu_open(struct pmu_group *group);
/* Replaces the events of one CPU in the maps. */
int pmu_reopen(struct pmu_group *group, int cpu);
void pmu_close(struct pmu_group *group);

/* Whether BPF programs can read an event together with its times. */
bool pmu_can_read_value(void);

/* The attr that is opened for @event. */
struct perf_event_attr pmu_attr(const struct named_event *event);

#endif
