// SPDX-License-Identifier: GPL-2.0-only
/* Reads a profile, live or from a dump: what its samples mean, its times and its wakers. */
#include "profile.h"
#include "util.h"

enum sbmon_state sbmon_sample_state(const struct sbmon_sample *sample)
{
	if (!sample->source->off_cpu)
		return SBMON_RUNNING;
	if (sample->address == SBMON_RUNNING || sample->address >= THREAD_STATES)
		return SBMON_BLOCKED;
	return (enum sbmon_state)sample->address;
}

const char *frame_mark(uint64_t address)
{
	switch (address) {
	case SBMON_FRAME_CUT:
		return "[cut]";
	case SBMON_FRAME_LOST:
		return "[stack lost]";
	case SBMON_FRAME_SHORT:
		return "[short waits]";
	default:
		return NULL;
	}
}

const struct sbmon_waker *waker_decode(const struct record_waker *body, struct sbmon_waker *waker)
{
	*waker = (struct sbmon_waker){ body->cause, body->pid, body->tid, "" };
	copy_comm(waker->comm, body->comm, sizeof(body->comm));
	return body->cause <= SBMON_WOKEN_BY_NETWORK ? waker : NULL;
}

static int apply_times(const struct record *record, void *state)
{
	const struct record_times *body = record->body;
	struct sbmon_times times;
	struct sbmon_event event = { .kind = SBMON_TIMES, .times = &times };

	if (record->kind != RECORD_TIMES)
		return 0;
	if (record->size < sizeof(*body) || body->end < body->start)
		return record_malformed(record);
	times = (struct sbmon_times){ .pid = record->pid,
				      .tid = record->tid,
				      .start_ns = body->start,
				      .end_ns = body->end,
				      .running_ns = body->spent[SBMON_RUNNING],
				      .runnable_ns = body->spent[SBMON_RUNNABLE],
				      .interruptible_ns = body->spent[SBMON_INTERRUPTIBLE],
				      .uninterruptible_ns = body->spent[SBMON_UNINTERRUPTIBLE],
				      .exited = body->exited };
	copy_comm(times.comm, body->comm, sizeof(body->comm));
	state_emit(state, &event);
	return 0;
}

int profile_register(struct state *state)
{
	return dispatch_add(&state->dispatch, &(struct consumer){ .rank = RANK_STATE,
								  .context = state,
								  .family = RECORD_FAMILY_PROFILE,
								  .apply = apply_times });
}
