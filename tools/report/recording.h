/* SPDX-License-Identifier: GPL-2.0-only */
/* The first step: a file's samples, added up before anything is named. */
#ifndef TOOLS_REPORT_RECORDING_H
#define TOOLS_REPORT_RECORDING_H

#include <sbmon/symbols.h>

#include "filter.h"
#include "losses.h"

struct thread {
	char comm[SBMON_COMM_SIZE]; /* the last that it had */
	uint64_t ns[STATES];
	bool exact;	  /* the times were measured, and not added up from samples */
	bool shown;	  /* it passes the filter */
	uint64_t periods; /* of its samples of the events that are weighed as time */
	struct {
		int32_t pid, tid;
		uint32_t generation; /* how many had its id before */
	} key;
};

struct event {
	uint64_t samples, periods;
	bool shown;
	struct {
		const struct sbmon_perf_event *source;
	} key;
};

/* Samples that differ only in their time. */
struct tally {
	uint64_t samples, weight;
	struct {
		struct thread *thread;
		struct event *event;
		const struct sbmon_stack *stack;
		const struct sbmon_waker *waker; /* may be NULL */
		char comm[SBMON_COMM_SIZE];
		uint64_t state;
	} key;
};

struct recording {
	const char *path;
	struct sbmon *mon;
	const struct filter *filter;
	struct set threads, events, tallies, wakers, tids;
	uint64_t first_ns, last_ns;
	uint64_t samples, lost;
	struct losses losses;

	/* Set by recording_weigh(). */
	bool in_time;		 /* weights are nanoseconds; else they count events */
	const char *unit;	 /* then the name of their event */
	uint32_t sampled_states; /* a bit for each that has samples */
};

/* Set the path and the filter first. Returns an exit status, having complained. */
int recording_read(struct recording *recording, const char *const *debug_dirs);

/*
 * Chooses the events to show, turns their periods into one unit, and gives
 * times to the threads that have none. Returns an exit status, having complained.
 */
int recording_weigh(struct recording *recording);

void recording_release(struct recording *recording);

#endif
