/* SPDX-License-Identifier: GPL-2.0-only */
/* The consumers of a run, and the delivery of one event to them. */
#ifndef CORE_DISPATCH_H
#define CORE_DISPATCH_H

#include <sbmon/sbmon.h>

#include "record.h"
#include "util.h"

#define EVENT_KINDS ((SBMON_BPF_USAGE << 1) - 1U)
#define EVENT_FLAGS (SBMON_SCANNED | SBMON_UNTARGETED)

/*
 * Consumers run by rank, and within a rank in the order of their adding. Those
 * before RANK_DEFAULT are the library's: their failure ends the run, except
 * that a live run counts -ENOMEM as a loss.
 */
enum rank {
	RANK_STATE = -3,    /* what follows from records alone: counters, address spaces */
	RANK_FILTER = -2,   /* the kernel's copy of the target */
	RANK_PRODUCER = -1, /* what steers a producer, and may rely on that copy */
	RANK_DEFAULT = 0,   /* dumps, views and the embedder */
};

struct consumer {
	enum rank rank;
	uint32_t mask;
	sbmon_callback callback;
	void *context;
	const struct sbmon_perf_event *only; /* if set, it gets no samples of other events */

	/* It may own a family of sbmon records, and turn them into events. */
	enum record_family family;
	int (*apply)(const struct record *record, void *context);

	void (*release)(void *context); /* optional */

	/* The rest is the dispatch's. */
	int id; /* 0 for the library's own */
	bool ended;
	int error; /* a failure that the others have yet to hear of */
};

/* It starts as zeros. */
struct dispatch {
	struct consumer *all;
	size_t count, capacity;
	uint32_t mask;	     /* of all consumers */
	uint32_t subscribed; /* of those of RANK_DEFAULT */
	int last_id;
	bool delivering; /* so entries must not move */

	struct error fatal;   /* of one of the library's, until it is taken */
	struct error failure; /* the first of any other */
};

/* Returns the id. On failure it releases the context. A callback may add only RANK_DEFAULT. */
int dispatch_add(struct dispatch *dispatch, const struct consumer *consumer);
int dispatch_remove(struct dispatch *dispatch, int id);
void dispatch_release(struct dispatch *dispatch);

/* NULL if nobody owns the family. The result lasts until the next change. */
const struct consumer *dispatch_owner(const struct dispatch *dispatch, enum record_family family);

void dispatch_event(struct dispatch *dispatch, const struct sbmon_event *event);

/* Returns and forgets the failure of one of the library's consumers; else 0. */
static inline int dispatch_take_error(struct dispatch *dispatch)
{
	int error = dispatch->fatal.code ? error_raise(&dispatch->fatal) : 0;

	dispatch->fatal.code = 0;
	return error;
}

#endif
