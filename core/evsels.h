/* SPDX-License-Identifier: GPL-2.0-only */
/* The perf events of a run or a file, which say how its records are laid out. */
#ifndef CORE_EVSELS_H
#define CORE_EVSELS_H

#include <linux/perf_event.h>
#include <sbmon/event.h>

#define EVSELS_MAX 4096

struct evsel {
	struct sbmon_perf_event public;
	struct perf_event_attr attr;
	uint32_t index;
	bool synthetic; /* sbmon writes its samples, and the kernel never sees it */
	/* Bytes from the end of a record that is not a sample; 0 if it lacks the field. */
	uint8_t sample_id_size, tid_at, time_at, cpu_at, id_at;
};

struct evsel_id;

struct evsels {
	struct evsel **all;
	size_t count, capacity;
	struct evsel_id *ids;
	/* This is a live run or its dump: an id is 1 + the event's index. */
	bool own;
};

/* @attr may be of any size. */
int evsels_add(struct evsels *evsels, const void *attr, size_t attr_size, struct evsel **added);
int evsels_add_id(struct evsels *evsels, struct evsel *evsel, uint64_t id);
int evsel_set_name(struct evsel *evsel, const char *name, size_t size);
struct evsel *evsels_find(const struct evsels *evsels, uint64_t id);
void evsels_release(struct evsels *evsels);

static inline uint64_t evsel_own_id(const struct evsel *evsel)
{
	return evsel->index + 1ULL;
}

#endif
