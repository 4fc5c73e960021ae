// SPDX-License-Identifier: GPL-2.0-only
/* The way out for events, past the built-ins to the sink. apply.c is the way in. */
#include <stdlib.h>

#include "state.h"

static bool wants(uint32_t mask, const struct sbmon_event *event)
{
	return mask & event->kind && !(event->flags & ~mask);
}

static void emit_around_builtins(struct state *state, const struct sbmon_event *event)
{
	struct builtin_instance *first = state->builtins, *end = first + RECORD_FAMILIES, *each;

	for (each = first; each < end; each++)
		if (each->self && each->builtin->before && wants(each->builtin->mask, event)) {
			int error = each->builtin->before(state, each->self, event);

			state->error = state->error ?: error;
		}
	state->sink(event, state->sink_context);
	for (each = first; each < end; each++)
		if (each->self && each->builtin->after && wants(each->builtin->mask, event))
			each->builtin->after(state, each->self, event);
}

void state_emit(struct state *state, struct sbmon_event *event)
{
	event->time_ns = state->now;
	event->wall_ns = state->clock.wall_offset_ns ?
				 (int64_t)(state->now + state->clock.wall_offset_ns) :
				 0;
	event->utc_offset = state->clock.utc_offset;
	event->cpu = state->cpu;

	if (state->builtin_mask & event->kind)
		emit_around_builtins(state, event);
	else if (state->sink_mask & event->kind)
		state->sink(event, state->sink_context);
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

void *state_enable(struct state *state, const struct builtin *builtin)
{
	struct builtin_instance *instance = &state->builtins[builtin->family];

	if (!instance->self) {
		instance->builtin = builtin;
		instance->self = calloc(1, builtin->size);
		state->builtin_mask |= builtin->mask;
	}
	return instance->self;
}

void state_release(struct state *state)
{
	for (size_t i = 0; i < RECORD_FAMILIES; i++) {
		struct builtin_instance *instance = &state->builtins[i];

		if (instance->self && instance->builtin->release)
			instance->builtin->release(instance->self);
		free(instance->self);
	}
	progs_release(&state->progs);
	tasks_release(&state->tasks);
	cgroups_release(&state->cgroups);
	target_release(&state->target);
	evsels_release(&state->evsels);
}
