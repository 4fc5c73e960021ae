/* SPDX-License-Identifier: GPL-2.0-only */
/* The handle, and what every part of the library may ask of it. */
#ifndef SIDEBAND_HANDLE_H
#define SIDEBAND_HANDLE_H

#include <sbmon/sbmon.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "mailbox.h"
#include "source.h"
#include "state.h"

/* A request whose caller waits for it in another thread. */
struct awaited_request {
	struct request request;
	sem_t done;
	struct error error;
};

/* Once the sideband thread runs, only it may touch what is not atomic or constant. */
struct sbmon {
	struct sbmon_opts opts;
	struct state state;
	struct source *source;
	struct event_base *base;
	struct mailbox mailbox;
	int stop_fd, done_fd;
	/* So that what came before a stop request also comes before the last callbacks. */
	atomic_bool stop_requested;

	pthread_t thread;
	struct awaited_request start;
	struct request stop;
	bool started; /* sbmon_start() has been called */
	bool running; /* the source is open, and its plan is made */
	bool joinable;

	bool failed;	    /* something has ended the run */
	struct error error; /* that, unless a callback had failed before */
};

/* A handle without a source. Free it with sbmon_free(), also after a failure. */
int handle_new(struct sbmon **result, const struct sbmon_opts *opts);
void handle_free(struct sbmon *mon);

/* Fails, naming @call, unless the handle is live and has not started. */
int handle_configurable(const struct sbmon *mon, const char *call);

/* Makes the calling thread the sideband thread. */
void handle_enter(const struct sbmon *mon);
bool handle_is_entered(const struct sbmon *mon);

/* Runs @function on the sideband thread, or here if that does not run, and waits. */
int handle_call(struct sbmon *mon, int (*function)(struct sbmon *mon, void *argument),
		void *argument);

/* Unless @error is 0, ends the run with it and the present line of sbmon_error(). */
void handle_fail(struct sbmon *mon, int error);

/* The run's first error so far, or 0. */
int handle_result(const struct sbmon *mon);

#endif
