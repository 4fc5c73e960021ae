// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "profile/records.h"
#include "replay.h"
#include "util.h"

/* Old versions of perf mark no rounds, and then this much counts as one. */
#define MAX_ROUND_SIZE (128 << 20)

static int apply(const struct perf_event_header *header, void *context)
{
	struct replay *replay = context;
	struct record record;
	int error = record_decode(&replay->state->evsels, header, &record);

	return error ?: state_apply(replay->state, &record);
}

/* perf empties each ring once a round, so nothing to come is older than the last round's end. */
static int end_round(struct replay *replay)
{
	uint64_t horizon = replay->newest_of_last_round;

	replay->newest_of_last_round = replay->newest;
	replay->round_size = 0;
	return order_release(&replay->order, horizon, apply, replay);
}

static int hold(struct replay *replay, const struct record *record)
{
	void *copy;

	if (!record->evsel || !record->evsel->time_at)
		return state_apply(replay->state, record);
	copy = order_push(&replay->order, record->time, record->header->size);
	if (!copy)
		return -ENOMEM;
	memcpy(copy, record->header, record->header->size);
	if (record->time > replay->newest)
		replay->newest = record->time;
	replay->round_size += record->header->size + sizeof(struct order_entry);
	return replay->round_size > MAX_ROUND_SIZE ? end_round(replay) : 0;
}

static int start(struct replay *replay, const struct record *first)
{
	struct evsels *evsels = &replay->state->evsels;

	replay->started = true;
	evsels->own = first->kind == RECORD_BEGIN;
	if (!evsels->own)
		return describe_build_ids(&replay->reader.description, apply, replay);
	/* The live run has kept only the target's samples. The first event has none. */
	for (size_t i = 1; i < evsels->count; i++)
		evsels->all[i]->synthetic = true;
	return 0;
}

/* A waker lies before its sample, and is applied with it. */
static int apply_own(struct replay *replay, struct record *record)
{
	if (record->kind == RECORD_WAKER) {
		if (record->size < sizeof(struct record_waker))
			return record_malformed(record);
		memcpy(replay->waker, record->header, record->header->size);
		replay->has_waker = true;
		return 0;
	}
	if (replay->has_waker && record->header->type == PERF_RECORD_SAMPLE)
		record->waker = (const void *)replay->waker;
	replay->has_waker = false;
	return state_apply(replay->state, record);
}

static int visit(const struct perf_event_header *header, void *context)
{
	struct replay *replay = context;
	struct record record;
	int error;

	if (header->type == PERF_RECORD_FINISHED_ROUND)
		return end_round(replay);
	error = record_decode(&replay->state->evsels, header, &record);
	if (error || !(record.evsel || record.kind || header->type == PERF_RECORD_HEADER_BUILD_ID))
		return error;
	if (!replay->started)
		error = start(replay, &record);
	if (error)
		return error;
	if (replay->state->evsels.own)
		return apply_own(replay, &record);
	return hold(replay, &record);
}

void replay_init(struct replay *replay, int fd, struct state *state, struct sbmon_stats *stats,
		 bool only_counts)
{
	replay->state = state;
	replay->reader.fd = fd;
	replay->reader.description.evsels = &state->evsels;
	replay->reader.description.clock = &state->clock;
	replay->reader.stats = stats;
	replay->reader.visit = only_counts ? NULL : visit;
	replay->reader.context = replay;
}

int replay_step(struct replay *replay)
{
	int result = reader_step(&replay->reader), error;
	struct error cause;

	if (result > 0)
		return result;
	cause.code = 0;
	error_keep(&cause, result);
	error = order_release(&replay->order, UINT64_MAX, apply, replay);
	if (result)
		return error_raise(&cause);
	if (error)
		return fail(error, "damaged before offset %" PRIu64 ": %s", replay->reader.offset,
			    sbmon_error());

	if (replay->state->evsels.own && !replay->state->ended)
		replay->reader.stats->cut_at = replay->reader.offset;
	return 0;
}

void replay_release(struct replay *replay)
{
	reader_release(&replay->reader);
	order_free(&replay->order);
}
