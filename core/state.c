// SPDX-License-Identifier: GPL-2.0-only
/* The way out, for events. apply.c is the way in. */
#include "state.h"

void state_emit(struct state *state, struct sbmon_event *event)
{
	if (!state_wants(state, event->kind))
		return;
	event->time_ns = state->now;
	event->wall_ns = state->clock.wall_offset_ns ?
				 (int64_t)(state->now + state->clock.wall_offset_ns) :
				 0;
	event->utc_offset = state->clock.utc_offset;
	event->cpu = state->cpu;
	dispatch_event(&state->dispatch, event);
}

void state_emit_kind(struct state *state, enum sbmon_kind kind)
{
	struct sbmon_event event = { .kind = kind };

	state_emit(state, &event);
}

void state_emit_lost(struct state *state, enum sbmon_loss cause, uint64_t count)
{
	struct sbmon_lost lost = { .count = count, .cause = cause };
	struct sbmon_event event = { .kind = SBMON_LOST, .lost = &lost };

	state->lost += count;
	state_emit(state, &event);
}
