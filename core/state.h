/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Records go in, in time order, and events come out. Between them stand the
 * tables and the built-ins. None of this knows whether the run is live.
 */
#ifndef CORE_STATE_H
#define CORE_STATE_H

#include "evsels.h"
#include "record.h"
#include "tables/cgroups.h"
#include "tables/progs.h"
#include "tables/tasks.h"
#include "target.h"

struct state;

/*
 * A built-in callback keeps state of its own, which comes to life with the
 * first record of its family, or by state_enable(). A failure ends the run,
 * except -ENOMEM, which counts as a loss.
 */
struct builtin {
	enum record_family family;
	size_t size;   /* of @self, which starts as zeros */
	uint32_t mask; /* the events that it wants, as for sbmon_subscribe() */
	int (*body)(struct state *state, void *self, const struct record *record);
	int (*before)(struct state *state, void *self, const struct sbmon_event *event);
	/* Runs once the subscribers have seen the event. */
	void (*after)(struct state *state, void *self, const struct sbmon_event *event);
	void (*release)(void *self);
};

/* The one line that registers a built-in. */
#define BUILTIN(name)                                   \
	static const struct builtin *const name##_entry \
		__attribute__((used, section("sbmon_builtins"))) = &(name)

struct builtin_instance {
	const struct builtin *builtin;
	void *self;
};

struct state {
	struct evsels evsels;
	struct target target;
	struct tasks tasks;
	struct cgroups cgroups;
	struct progs progs;
	struct sbmon_task departed;
	struct builtin_instance builtins[RECORD_FAMILIES];
	uint32_t builtin_mask;

	/* Where events go, and which kinds are wanted there. */
	void (*sink)(const struct sbmon_event *event, void *context);
	void *sink_context;
	uint32_t sink_mask;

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
	int error; /* of a built-in, during the record in hand */
};

/* A state starts as zeros, with its sink set. */
void state_release(struct state *state);

/* Applies one record, and emits the events that follow from it. */
int state_apply(struct state *state, const struct record *record);

/* Emits SBMON_END, unless the records have. */
void state_end(struct state *state);

/* Whether it is worth making an event of this kind. */
static inline bool state_wants(const struct state *state, enum sbmon_kind kind)
{
	return (state->sink_mask | state->builtin_mask) & kind;
}

/* Fills in the time and the CPU, and hands @event to the built-ins and the sink. */
void state_emit(struct state *state, struct sbmon_event *event);
void state_emit_kind(struct state *state, enum sbmon_kind kind);
void state_emit_lost(struct state *state, enum sbmon_loss cause, uint64_t count);

/* The built-in's own state; NULL if out of memory. */
void *state_enable(struct state *state, const struct builtin *builtin);

#endif
