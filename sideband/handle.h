/* SPDX-License-Identifier: GPL-2.0-only */
/* What the rest of the library may ask of a handle. */
#ifndef SIDEBAND_HANDLE_H
#define SIDEBAND_HANDLE_H

#include <sbmon/sbmon.h>

#include "state.h"

struct event_base;

/* A handle without features. */
int handle_new(struct sbmon **result, const struct sbmon_opts *opts);

/* For the sideband thread, and for any while that does not run. */
struct state *handle_state(struct sbmon *mon);
struct event_base *handle_base(struct sbmon *mon);
const struct sbmon_opts *handle_opts(const struct sbmon *mon);

/* Fails, naming @call, unless the handle is live and has not started. */
int handle_configurable(const struct sbmon *mon, const char *call);

/* Runs @function on the sideband thread, or here if that does not run, and waits. */
int handle_call(struct sbmon *mon, int (*function)(struct sbmon *mon, void *argument),
		void *argument);

/* Ends the run with @error and the present text of sbmon_error(). */
void handle_fail(struct sbmon *mon, int error);

/*
 * A subscription of the library's, made before the run begins. It runs first,
 * is no reason to load programs, and ends the run if it fails.
 */
int handle_subscribe(struct sbmon *mon, uint32_t mask, sbmon_callback callback, void *context);

/* The kinds that the caller's subscriptions ask for. */
uint32_t handle_wanted(const struct sbmon *mon);

#endif
