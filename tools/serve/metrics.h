/* SPDX-License-Identifier: GPL-2.0-only */
/* The callbacks keep the metrics, and a scrape writes them out. */
#ifndef TOOLS_SERVE_METRICS_H
#define TOOLS_SERVE_METRICS_H

#include <pthread.h>
#include <sbmon/sbmon.h>
#include <stdatomic.h>

#include "losses.h"
#include "series.h"

struct evbuffer;

enum total {
	TOTAL_LOADS,
	TOTAL_UNLOADS,
	TOTAL_FORKS,
	TOTAL_EXECS,
	TOTAL_EXITS,
	TOTAL_THREAD_STARTS,
	TOTAL_THREAD_EXITS,
	TOTAL_CGROUP_CREATIONS,
	TOTAL_CGROUP_REMOVALS,
	TOTALS
};

enum {
	PROGRAM_RUN_NS,
	PROGRAM_RUNS,
	PROGRAM_BYTES,
	PROGRAM_MAP_BYTES,
	PROGRAM_VALUES
};

/* A cgroup has a value for each event. The first is always its CPU time. */
#define CPU_EVENT "cpu-clock"

struct counted_event {
	char *label; /* NULL if it would only repeat another */
	bool supported;
};

struct metrics {
	_Atomic uint64_t totals[TOTALS], losses[LOSS_CAUSES];

	/* Held for a reading, and for writing into memory: never while a client is waited for. */
	pthread_mutex_t lock;
	struct series_set cgroups, programs;
	struct counted_event *events;
	bool has_usage;
	uint64_t nr_programs, map_bytes, own_run_ns;
	uint64_t scrapes;
};

void metrics_init(struct metrics *metrics, struct series_limits limits);
int metrics_subscribe(struct metrics *metrics, struct sbmon *mon);
void metrics_release(struct metrics *metrics);

/* Appends them in Prometheus's text format. Returns false if out of memory. */
bool metrics_write(struct metrics *metrics, struct evbuffer *body);

#endif
