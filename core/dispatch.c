// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "dispatch.h"

static void update_masks(struct dispatch *dispatch)
{
	dispatch->mask = dispatch->subscribed = 0;
	for (size_t i = 0; i < dispatch->count; i++) {
		dispatch->mask |= dispatch->all[i].mask;
		if (dispatch->all[i].rank == RANK_DEFAULT)
			dispatch->subscribed |= dispatch->all[i].mask;
	}
}

static void disable(struct dispatch *dispatch, struct consumer *consumer)
{
	consumer->ended = true;
	consumer->mask = 0;
	update_masks(dispatch);
}

static void release(const struct consumer *consumer)
{
	if (consumer->release)
		consumer->release(consumer->context);
}

static void sweep(struct dispatch *dispatch)
{
	size_t kept = 0;

	if (dispatch->delivering)
		return;
	for (size_t i = 0; i < dispatch->count; i++) {
		if (dispatch->all[i].ended)
			release(&dispatch->all[i]);
		else
			dispatch->all[kept++] = dispatch->all[i];
	}
	dispatch->count = kept;
}

int dispatch_add(struct dispatch *dispatch, const struct consumer *consumer)
{
	size_t at;

	if (array_reserve(&dispatch->all, &dispatch->capacity, dispatch->count + 1,
			  sizeof(*dispatch->all))) {
		release(consumer);
		return -ENOMEM;
	}
	for (at = dispatch->count++; at && dispatch->all[at - 1].rank > consumer->rank; at--)
		dispatch->all[at] = dispatch->all[at - 1];
	dispatch->all[at] = *consumer;
	dispatch->all[at].id = consumer->rank == RANK_DEFAULT ? ++dispatch->last_id : 0;
	update_masks(dispatch);
	return dispatch->all[at].id;
}

int dispatch_remove(struct dispatch *dispatch, int id)
{
	for (size_t i = 0; id > 0 && i < dispatch->count; i++) {
		if (dispatch->all[i].id == id && !dispatch->all[i].ended) {
			disable(dispatch, &dispatch->all[i]);
			sweep(dispatch);
			return 0;
		}
	}
	return fail(-ENOENT, "there is no subscription %d: it has failed or ended", id);
}

void dispatch_release(struct dispatch *dispatch)
{
	while (dispatch->count)
		release(&dispatch->all[--dispatch->count]);
	free(dispatch->all);
}

const struct consumer *dispatch_owner(const struct dispatch *dispatch, enum record_family family)
{
	for (size_t i = 0; i < dispatch->count; i++)
		if (dispatch->all[i].apply && dispatch->all[i].family == family)
			return &dispatch->all[i];
	return NULL;
}

static bool wants(const struct consumer *consumer, const struct sbmon_event *event)
{
	return consumer->mask & event->kind && !(event->flags & ~consumer->mask) &&
	       (!consumer->only || consumer->only == event->sample->source);
}

/* Returns whether the others are to hear of it. */
static bool keep_failure(struct dispatch *dispatch, struct consumer *failed, int error)
{
	if (failed->rank != RANK_DEFAULT) {
		error_keep(&dispatch->fatal, error);
		return false;
	}
	error_keep(&dispatch->failure,
		   fail(error, "the callback of subscription %d failed: %m", failed->id));
	failed->error = error;
	disable(dispatch, failed);
	return true;
}

/* Returns how many callbacks failed. Those that subscribe meanwhile start with the next event. */
static size_t deliver(struct dispatch *dispatch, const struct sbmon_event *event)
{
	size_t failures = 0;

	for (size_t i = 0, count = dispatch->count; i < count; i++) {
		const struct consumer *each = &dispatch->all[i];
		int result = wants(each, event) ? each->callback(event, each->context) : 0;

		/* The callback may have moved the array. */
		if (result < 0)
			failures += keep_failure(dispatch, &dispatch->all[i], result);
	}
	return failures;
}

static size_t report_failure(struct dispatch *dispatch, const struct sbmon_event *cause)
{
	struct consumer *failed = dispatch->all;
	struct sbmon_failure failure;
	struct sbmon_event event = { .kind = SBMON_FAILURE,
				     .time_ns = cause->time_ns,
				     .wall_ns = cause->wall_ns,
				     .utc_offset = cause->utc_offset,
				     .cpu = -1,
				     .failure = &failure };

	while (!failed->error)
		failed++;
	failure = (struct sbmon_failure){ .subscription = failed->id, .error = failed->error };
	failed->error = 0;
	return deliver(dispatch, &event);
}

void dispatch_event(struct dispatch *dispatch, const struct sbmon_event *event)
{
	size_t failures;

	dispatch->delivering = true;
	/* Nothing follows SBMON_END, not even a failure. */
	for (failures = deliver(dispatch, event); failures && event->kind != SBMON_END; failures--)
		failures += report_failure(dispatch, event);
	dispatch->delivering = false;
	if (event->kind == SBMON_IDLE)
		sweep(dispatch);
}
