/* SPDX-License-Identifier: GPL-2.0-only */
/* The handle itself, for the files that make it up: handle.c, thread.c and tables.c. */
#ifndef SIDEBAND_PRIVATE_H
#define SIDEBAND_PRIVATE_H

#include <semaphore.h>
#include <stdatomic.h>

#include "dispatch.h"
#include "handle.h"
#include "mailbox.h"
#include "source.h"
#include "util.h"

struct sbmon {
	struct sbmon_opts opts;
	struct state state;
	struct dispatch dispatch;
	struct source *source;
	struct event_base *base;
	struct mailbox mailbox;
	int stop_fd, done_fd;
	/* So that what came before a stop request also comes before the last callbacks. */
	atomic_bool stop_requested;

	pthread_t thread;
	sem_t opened;
	bool started;	       /* sbmon_start() has been called */
	bool opening, running; /* the source's; only the thread writes these */
	bool joinable;
	int open_error;

	int error; /* the run's first */
	char error_text[ERROR_SIZE];
};

#endif
