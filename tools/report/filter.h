/* SPDX-License-Identifier: GPL-2.0-only */
/* Which samples a report shows. */
#ifndef TOOLS_REPORT_FILTER_H
#define TOOLS_REPORT_FILTER_H

#include <argp.h>
#include <sbmon/profile.h>

#include "set.h"

#define STATES (SBMON_BLOCKED + 1)

/* It starts as zeros, which lets everything pass. */
struct filter {
	const char *event;
	struct set pids, tids; /* a thread passes if it is in either */
	struct set comms;
	struct set functions;
	uint32_t states; /* a bit for each enum sbmon_state */
};

/* A child parser, whose input is a struct filter. */
extern const struct argp filter_argp;

bool filter_has_thread(const struct filter *filter, int32_t pid, int32_t tid);
bool filter_has_comm(const struct filter *filter, const char *comm);
bool filter_has_function(const struct filter *filter, const char *function);
bool filter_has_state(const struct filter *filter, enum sbmon_state state);
void filter_release(struct filter *filter);

const char *state_name(enum sbmon_state state);

#endif
