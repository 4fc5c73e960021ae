/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns perf's event syntax into attrs: "cycles:u,{cs,faults},msr/tsc/,r1a8". */
#ifndef BPF_EVENTS_EVENTS_H
#define BPF_EVENTS_EVENTS_H

#include <linux/perf_event.h>

#include "list.h"

#define EVENTS_MAX 256
#define EVENT_NAME_MAX 256
#define EVENT_UNIT_SIZE 32

/* Types that no kernel has. */
#define EVENT_TYPE_DURATION 0xfffffffe /* duration_time */
#define EVENT_TYPE_ABSENT 0xffffffff   /* well formed, but for a PMU that this machine lacks */

struct named_event {
	char *name; /* as it was typed */
	/* Its size, type, configs, modifiers, and the period or frequency if a term gave one. */
	struct perf_event_attr attr;
	size_t leader; /* the index of its group's first event; its own if it is alone */
	bool plain;    /* one of perf's own names, without a modifier */
	double scale;
	char unit[EVENT_UNIT_SIZE];
	struct numbers cpus; /* where its PMU counts; empty if everywhere */
	bool uncore;	     /* it counts for a whole package, whichever task runs */
};

struct named_events {
	struct named_event *all;
	size_t count, capacity;
	const char *devices; /* the folder that describes the PMUs; NULL is the one in sysfs */
};

/* Adds to @events, which starts as zeros. Release it after a failure too. */
int events_parse(struct named_events *events, const char *list);
void events_release(struct named_events *events);

#endif
