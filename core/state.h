/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Records go in, in time order, and events come out. Between them stand the
 * tables; the consumers get the events. None of this knows whether the run is live.
 */
#ifndef CORE_STATE_H
#define CORE_STATE_H

#include "dispatch.h"
#include "evsels.h"
#include "record.h"
#include "tables/cgroups.h"
#include "tables/progs.h"
#include "tables/tasks.h"
#include "target.h"

struct state {
	struct evsels evsels;
	struct target target;
	struct tasks tasks;
	struct cgroups cgroups;
	struct progs progs;
	struct sbmon_task exited; /* the thread whose last samples follow its EXIT */
	struct dispatch dispatch;
	const struct sbmon_sample *sample; /* while it is being delivered */

	uint64_t now; /* the time of the newest record */
	int32_t cpu;  /* of the record in hand */
	struct record_clock clock;
	bool begun, ended;
	bool command_ran;
	bool seeding;	/* the first scan is under way, so nothing has happened yet */
	bool scanning;	/* any scan is */
	bool lifecycle; /* execs and process ends have sbmon records */
	uint32_t scan;	/* the number of the newest scan */
	uint64_t lost;
};

/* A state starts as zeros. */
void state_release(struct state *state);

/* Applies one record, and emits the events that follow from it. */
int state_apply(struct state *state, const struct record *record);

/* Emits SBMON_END, unless the records have. */
void state_end(struct state *state);

/* Whether it is worth making an event of this kind. */
static inline bool state_wants(const struct state *state, enum sbmon_kind kind)
{
	return state->dispatch.mask & kind;
}

/* Fills in the time and the CPU, and hands @event to the consumers. */
void state_emit(struct state *state, struct sbmon_event *event);
void state_emit_kind(struct state *state, enum sbmon_kind kind);
void state_emit_lost(struct state *state, enum sbmon_loss cause, uint64_t count);

#endif
