/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The pool of threads that does all that can block or take long. These calls
 * are for the sideband thread, which never waits for a job.
 */
#ifndef SIDEBAND_LIVE_WORKERS_H
#define SIDEBAND_LIVE_WORKERS_H

#include <event2/event.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum job_kind {
	JOB_ORDERED,	/* writes: one at a time, in order, and never given up */
	JOB_URGENT,	/* the queue may be waiting for it, or a process may exit */
	JOB_BACKGROUND, /* its result is needed only later */
	JOB_KINDS
};

/*
 * A job may outlast its run, but never its handle's memory. It reads only what
 * is constant, and writes only what is its own.
 */
struct job {
	enum job_kind kind;
	void (*run)(struct job *job);  /* in a worker */
	void (*done)(struct job *job); /* optional; then on the sideband thread */
	atomic_uint progress; /* a job of many steps counts them, so as not to seem stalled */

	/* The rest is the pool's. */
	bool pending; /* from its submission until it is done */
	bool stalled; /* it has been blocked for so long that nobody should wait for it */
	struct job *prev, *next;
};

struct workers;

/*
 * @notify runs in the loop after jobs are done, and every so often while any is
 * pending. It returns whether the loop is waiting for a job.
 */
int workers_new(struct workers **result, struct event_base *base, int proc_fd,
		bool (*notify)(void *context), void *context);

void workers_submit(struct workers *workers, struct job *job);

/* How many ordered jobs have been submitted so far, and how many of them are done. */
uint64_t workers_ordered_submitted(const struct workers *workers);
uint64_t workers_ordered_done(const struct workers *workers);

/* The run is ending. A second from now, jobs count as stalled much sooner. */
void workers_hurry(struct workers *workers);

/* From now on only ordered jobs are run, and only they are reported as done. */
void workers_cancel(struct workers *workers);

/* Whether a job is pending that is worth waiting for. */
bool workers_are_busy(struct workers *workers);

/* Ends the threads, but for those that are stalled. The loop no longer hears of the pool. */
void workers_stop(struct workers *workers);

/*
 * For any thread, after the stop. Frees the pool, which may be NULL, and calls
 * @release: now, or in the last stalled worker once that comes back.
 */
void workers_free(struct workers *workers, void (*release)(void *context), void *context);

static inline bool job_is_awaited(const struct job *job)
{
	return job->pending && !job->stalled;
}

#endif
