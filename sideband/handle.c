// SPDX-License-Identifier: GPL-2.0-only
/* A handle's making and its subscriptions. thread.c runs it. */
#include <errno.h>
#include <event2/event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "private.h"

#define EVENT_FLAGS (SBMON_SCANNED | SBMON_UNTARGETED)
#define LOOP_DESCRIPTORS 4

static void deliver(const struct sbmon_event *event, void *context)
{
	struct sbmon *mon = context;

	dispatch_event(mon, &mon->dispatch, event);
}

/* Only one thread at a time uses the loop, and the host program's settings are not ours. */
static struct event_base *new_base(void)
{
	const struct timeval poll_interval = { .tv_usec = 1000 };
	struct event_config *config = event_config_new();
	struct event_base *base;

	if (!config)
		return NULL;
	event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_IGNORE_ENV |
					      EVENT_BASE_FLAG_PRECISE_TIMER |
					      EVENT_BASE_FLAG_NO_CACHE_TIME);
	/* libevent does not poll while an event is active, and under a flood the drain always is.
	 */
	event_config_set_max_dispatch_interval(config, &poll_interval, -1, 0);
	base = event_base_new_with_config(config);
	event_config_free(config);
	return base;
}

static int init(struct sbmon *mon, const struct sbmon_opts *opts)
{
	int error;

	mon->state.sink = deliver;
	mon->state.sink_context = mon;
	mon->stop_fd = mon->done_fd = -1;
	sem_init(&mon->opened, 0, 0);
	error = mailbox_init(&mon->mailbox) ?: copy_opts(&mon->opts, sizeof(mon->opts), opts);
	if (error)
		return error;
	if (mon->opts.flags & ~(SBMON_OPT_ARGS | SBMON_OPT_BPF_OPTIONAL) || mon->opts.reserved)
		return fail(-EINVAL, "an option is unknown to libsbmon %s", sbmon_version());

	mon->stop_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	mon->done_fd = eventfd(0, EFD_CLOEXEC);
	if (mon->stop_fd < 0 || mon->done_fd < 0)
		return fail(-errno, "cannot make an eventfd: %m");
	/* libevent prints, and may exit, if it cannot get its descriptors. */
	error = check_descriptors(mon->stop_fd, LOOP_DESCRIPTORS);
	if (error)
		return error;
	mon->base = new_base();
	if (!mon->base)
		return fail(-errno ?: -ENOMEM, "cannot make an event loop: %m");

	if (mon->opts.input)
		return file_source_new(mon, mon->opts.input, &mon->source);
	return live_source_new(mon, &mon->source);
}

int handle_new(struct sbmon **result, const struct sbmon_opts *opts)
{
	struct sbmon *mon = calloc(1, sizeof(*mon));
	int error;

	*result = NULL;
	if (!mon)
		return fail_no_memory();
	error = init(mon, opts);
	if (error)
		sbmon_free(mon);
	else
		*result = mon;
	return error;
}

void sbmon_free(struct sbmon *mon)
{
	if (!mon)
		return;
	if (mon->joinable) {
		sbmon_request_stop(mon);
		pthread_join(mon->thread, NULL);
	}
	if (mon->source)
		mon->source->ops->free(mon->source);
	dispatch_release(&mon->dispatch);
	state_release(&mon->state);
	if (mon->base)
		event_base_free(mon->base);
	mailbox_release(&mon->mailbox);
	close_fd(&mon->stop_fd);
	close_fd(&mon->done_fd);
	sem_destroy(&mon->opened);
	free(mon);
}

struct state *handle_state(struct sbmon *mon)
{
	return &mon->state;
}

struct event_base *handle_base(struct sbmon *mon)
{
	return mon->base;
}

struct source *handle_source(const struct sbmon *mon)
{
	return mon->source;
}

const struct sbmon_opts *handle_opts(const struct sbmon *mon)
{
	return &mon->opts;
}

uint32_t handle_wanted(const struct sbmon *mon)
{
	return dispatch_mask(&mon->dispatch, false);
}

int handle_configurable(const struct sbmon *mon, const char *call)
{
	if (mon->opts.input)
		return fail(-ENOTSUP, "%s() is for live runs, and this handle replays a file",
			    call);
	if (mon->started)
		return fail(-EBUSY, "%s() must come before sbmon_start()", call);
	return 0;
}

int handle_open_error(const struct sbmon *mon)
{
	return mon->open_error;
}

static void keep_error(struct sbmon *mon, int error)
{
	if (mon->error)
		return;
	mon->error = error;
	snprintf(mon->error_text, sizeof(mon->error_text), "%s", sbmon_error());
}

void handle_fail(struct sbmon *mon, int error)
{
	keep_error(mon, error);
	sbmon_request_stop(mon);
}

void handle_note_failure(struct sbmon *mon, const struct subscription *failed)
{
	mon->state.sink_mask = dispatch_mask(&mon->dispatch, true);
	if ((failed->internal || failed->release) && mon->opening)
		mon->open_error = failed->error;
	if (failed->internal) {
		handle_fail(mon, failed->error);
		return;
	}
	if (!failed->release)
		set_error(failed->error, "the callback of subscription %d failed: %m", failed->id);
	keep_error(mon, failed->error);
}

static int unsubscribe(struct sbmon *mon, void *id)
{
	int error = dispatch_remove(&mon->dispatch, *(int *)id);

	mon->state.sink_mask = dispatch_mask(&mon->dispatch, true);
	return error;
}

static int subscribe(struct sbmon *mon, void *argument)
{
	const struct subscription *subscription = argument;
	int id = dispatch_add(&mon->dispatch, subscription), error = 0;

	if (id < 0) {
		if (subscription->release)
			subscription->release(subscription->context);
		return id;
	}
	mon->state.sink_mask |= subscription->mask;
	if (mon->running && mon->source->ops->subscribed)
		error = mon->source->ops->subscribed(mon->source);
	if (error)
		unsubscribe(mon, &id);
	return error ?: id;
}

int handle_add_subscription(struct sbmon *mon, const struct subscription *subscription)
{
	return handle_call(mon, subscribe, (void *)subscription);
}

int handle_subscribe(struct sbmon *mon, uint32_t mask, sbmon_callback callback, void *context)
{
	struct subscription subscription = {
		.mask = mask, .callback = callback, .context = context, .internal = true
	};
	int id = handle_add_subscription(mon, &subscription);

	return id < 0 ? id : 0;
}

int sbmon_subscribe(struct sbmon *mon, uint32_t mask, sbmon_callback callback, void *context)
{
	struct subscription subscription = { .mask = mask,
					     .callback = callback,
					     .context = context };

	if (!callback || !(mask & ~EVENT_FLAGS))
		return fail(-EINVAL,
			    "a subscription needs a callback, and at least one kind of event");
	return handle_add_subscription(mon, &subscription);
}

int sbmon_unsubscribe(struct sbmon *mon, int id)
{
	return handle_call(mon, unsubscribe, &id);
}

static int get_stats(struct sbmon *mon, void *argument)
{
	struct sbmon_stats *stats = argument;
	size_t size = stats->size;

	if (size < sizeof(size))
		return fail(-EINVAL, "struct sbmon_stats has no size: set .size with sizeof");
	mon->source->stats.lost = mon->state.lost;
	memset(stats, 0, size);
	memcpy(stats, &mon->source->stats, size < sizeof(*stats) ? size : sizeof(*stats));
	stats->size = size;
	return 0;
}

int sbmon_get_stats(struct sbmon *mon, struct sbmon_stats *stats)
{
	return handle_call(mon, get_stats, stats);
}
