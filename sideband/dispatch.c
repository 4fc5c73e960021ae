// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "dispatch.h"
#include "util.h"

static void sweep(struct dispatch *dispatch)
{
	size_t kept = 0;

	if (dispatch->depth)
		return;
	for (size_t i = 0; i < dispatch->count; i++) {
		struct subscription *each = &dispatch->all[i];

		if (each->mask)
			dispatch->all[kept++] = *each;
		else if (each->release)
			each->release(each->context);
	}
	dispatch->count = kept;
}

int dispatch_add(struct dispatch *dispatch, const struct subscription *subscription)
{
	size_t at;

	sweep(dispatch);
	if (array_reserve(&dispatch->all, &dispatch->capacity, dispatch->count + 1,
			  sizeof(*dispatch->all)))
		return -ENOMEM;

	for (at = dispatch->count++;
	     subscription->internal && at && !dispatch->all[at - 1].internal; at--)
		dispatch->all[at] = dispatch->all[at - 1];
	dispatch->all[at] = *subscription;
	dispatch->all[at].id = ++dispatch->last_id;
	return dispatch->last_id;
}

int dispatch_remove(struct dispatch *dispatch, int id)
{
	for (size_t i = 0; i < dispatch->count; i++) {
		struct subscription *each = &dispatch->all[i];

		if (each->id == id && each->mask && !each->internal) {
			each->mask = 0;
			sweep(dispatch);
			return 0;
		}
	}
	return fail(-ENOENT, "there is no subscription %d: it has failed or ended", id);
}

uint32_t dispatch_mask(const struct dispatch *dispatch, bool with_internal)
{
	uint32_t mask = 0;

	for (size_t i = 0; i < dispatch->count; i++)
		if (with_internal || !dispatch->all[i].internal)
			mask |= dispatch->all[i].mask;
	return mask;
}

void dispatch_release(struct dispatch *dispatch)
{
	for (size_t i = 0; i < dispatch->count; i++)
		dispatch->all[i].mask = 0;
	sweep(dispatch);
	free(dispatch->all);
}

static bool wants(const struct subscription *subscription, const struct sbmon_event *event)
{
	return subscription->mask & event->kind && !(event->flags & ~subscription->mask) &&
	       (!subscription->only || subscription->only == event->sample->source);
}

/* Returns how many callbacks failed. Those that subscribe meanwhile start with the next event. */
static size_t deliver(struct sbmon *mon, struct dispatch *dispatch, const struct sbmon_event *event)
{
	size_t failures = 0;

	for (size_t i = 0, count = dispatch->count; i < count; i++) {
		struct subscription *each = &dispatch->all[i];
		int result = wants(each, event) ? each->callback(event, each->context) : 0;

		if (result >= 0)
			continue;
		each = &dispatch->all[i]; /* the callback may have moved the array */
		each->mask = 0;
		each->error = result;
		handle_note_failure(mon, each);
		failures++;
	}
	return failures;
}

static size_t report_failure(struct sbmon *mon, struct dispatch *dispatch,
			     const struct sbmon_event *cause)
{
	struct subscription *failed = dispatch->all;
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
	return deliver(mon, dispatch, &event);
}

void dispatch_event(struct sbmon *mon, struct dispatch *dispatch, const struct sbmon_event *event)
{
	dispatch->depth++;
	for (size_t failures = deliver(mon, dispatch, event); failures; failures--)
		failures += report_failure(mon, dispatch, event);
	dispatch->depth--;
}
