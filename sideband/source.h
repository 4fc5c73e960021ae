/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a handle's records come from: the kernel, or a file. */
#ifndef SIDEBAND_SOURCE_H
#define SIDEBAND_SOURCE_H

#include <sbmon/sbmon.h>

enum request_kind {
	REQUEST_START,
	REQUEST_FLUSH,
	REQUEST_TICK,
	REQUEST_STOP,
};

/* Something that may take many turns of the loop. Requests are served in the order of coming. */
struct request {
	enum request_kind kind;
	/* Optional. It runs on the sideband thread, with the line of @error in sbmon_error(). */
	void (*done)(struct request *request, int error);

	/* The rest is the source's. */
	struct request *prev, *next; /* prev is NULL unless it is pending */
	size_t step, producer;
	uint64_t barrier; /* the next step waits for the records up to this time */
	uint64_t writes;  /* how many ordered jobs it waits for */
};

struct source;

struct source_ops {
	/* In the thread that calls sbmon_start(). */
	int (*prepare)(struct source *source);

	/* In the sideband thread. From open on, the source feeds the state from the loop. */
	int (*open)(struct source *source);
	/* Meets the needs of a subscription that is about to be added, or refuses it. */
	int (*extend)(struct source *source, uint32_t mask);
	/* Optional: without it, each request is done at once. */
	void (*submit)(struct source *source, struct request *request);
	/* The loop has ended, and so has the state. Lets go of the system. */
	void (*close)(struct source *source);

	/* Frees the source, and the handle with it. */
	void (*free)(struct source *source);
};

struct source {
	const struct source_ops *ops;
	struct sbmon *mon;
	struct sbmon_stats stats;
};

/* These set mon->source, unless they cannot even allocate it. */
int live_source_new(struct sbmon *mon);
int file_source_new(struct sbmon *mon);

#endif
