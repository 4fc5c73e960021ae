// SPDX-License-Identifier: GPL-2.0-only
/* Reads a profile, live or from a dump: what its samples mean, its times and its wakers. */
#include <string.h>

#include "records.h"
#include "profile.h"
#include "util.h"

struct profile {
	struct sbmon_waker waker;
	bool has_waker; /* until the next sample has been seen */
};

enum sbmon_state sbmon_sample_state(const struct sbmon_sample *sample)
{
	const struct sbmon_perf_event *source = sample->source;

	if (source->attr->config != PERF_COUNT_SW_BPF_OUTPUT ||
	    strcmp(source->name, SBMON_OFFCPU_EVENT) != 0)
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

const struct sbmon_waker *profile_waker(const struct state *state)
{
	const struct profile *profile = state->builtins[RECORD_FAMILY_PROFILE].self;

	return profile && profile->has_waker ? &profile->waker : NULL;
}

static int apply_times(struct state *state, const struct record *record)
{
	const struct record_times *body = record->body;
	struct sbmon_times times;
	struct sbmon_event event = { .kind = SBMON_TIMES, .times = &times };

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

static int apply_waker(struct profile *profile, const struct record *record)
{
	const struct record_waker *body = record->body;

	if (record->size < sizeof(*body))
		return record_malformed(record);
	/* A cause from a later release leaves the waker unknown. */
	profile->has_waker = body->cause <= SBMON_WOKEN_BY_NETWORK;
	profile->waker = (struct sbmon_waker){ body->cause, body->pid, body->tid, "" };
	copy_comm(profile->waker.comm, body->comm, sizeof(body->comm));
	return 0;
}

static int profile_apply(struct state *state, void *self, const struct record *record)
{
	switch (record->kind) {
	case RECORD_TIMES:
		return apply_times(state, record);
	case RECORD_WAKER:
		return apply_waker(self, record);
	default:
		return 0;
	}
}

static void forget_waker(struct state *state, void *self, const struct sbmon_event *event)
{
	struct profile *profile = self;

	profile->has_waker = false;
}

static const struct builtin profile_builtin = {
	.family = RECORD_FAMILY_PROFILE,
	.size = sizeof(struct profile),
	.mask = SBMON_SAMPLE | SBMON_UNTARGETED,
	.body = profile_apply,
	.after = forget_waker,
};
BUILTIN(profile_builtin);
