// SPDX-License-Identifier: GPL-2.0-only
/* The calls that add and remove an embedder's consumers. */
#include <errno.h>

#include "handle.h"

static int subscribe(struct sbmon *mon, void *argument)
{
	const struct consumer *consumer = argument;
	int error = mon->running ? mon->source->ops->extend(mon->source, consumer->mask) : 0;

	return error ?: dispatch_add(&mon->state.dispatch, consumer);
}

int sbmon_subscribe(struct sbmon *mon, uint32_t mask, sbmon_callback callback, void *context)
{
	struct consumer consumer = { .mask = mask, .callback = callback, .context = context };

	if (mask & ~(EVENT_KINDS | EVENT_FLAGS))
		return fail(-EINVAL, "the kinds of event %#x are unknown to libsbmon %s",
			    mask & ~(EVENT_KINDS | EVENT_FLAGS), sbmon_version());
	if (!callback || !(mask & EVENT_KINDS))
		return fail(-EINVAL,
			    "a subscription needs a callback, and at least one kind of event");
	return handle_call(mon, subscribe, &consumer);
}

/* Returns 1 if it has left work behind, as a dump does. */
static int unsubscribe(struct sbmon *mon, void *id)
{
	struct dispatch *dispatch = &mon->state.dispatch;
	bool has_release = false;

	for (size_t i = 0; i < dispatch->count; i++)
		has_release |= dispatch->all[i].id == *(int *)id && dispatch->all[i].release;
	return dispatch_remove(dispatch, *(int *)id) ?: has_release && mon->running;
}

int sbmon_unsubscribe(struct sbmon *mon, int id)
{
	int result = handle_call(mon, unsubscribe, &id);

	if (result > 0 && !handle_is_entered(mon))
		return sbmon_flush(mon);
	return result < 0 ? result : 0;
}
