// SPDX-License-Identifier: GPL-2.0-only
/* The course of a live run: its start, its timers and its end. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "live.h"

#define CHECK_PERIOD_US 2000000

static struct live *live_of_source(struct source *source)
{
	return container_of(source, struct live, source);
}

int live_add_feature(struct sbmon *mon, const struct feature_ops *ops, void *self)
{
	struct live *live = live_of(mon);

	if (array_reserve(&live->features, &live->features_capacity, live->nr_features + 1,
			  sizeof(*live->features))) {
		if (ops->release)
			ops->release(self);
		return -ENOMEM;
	}
	live->features[live->nr_features++] = (struct feature){ ops, self };
	return 0;
}

void *live_find_feature(struct sbmon *mon, const struct feature_ops *ops)
{
	struct live *live = live_of(mon);

	for (size_t i = 0; i < live->nr_features; i++)
		if (live->features[i].ops == ops)
			return live->features[i].self;
	return NULL;
}

int live_proc_fd(const struct sbmon *mon)
{
	return live_of(mon)->proc_fd;
}

const struct hierarchy *live_hierarchy(const struct sbmon *mon)
{
	return &live_of(mon)->hierarchy;
}

void live_set_timer(struct live *live, enum timer timer, uint64_t delay_us)
{
	struct timeval delay = { (time_t)(delay_us / 1000000), (suseconds_t)(delay_us % 1000000) };

	if (!live->timers[timer])
		return;
	if (!delay_us)
		event_active(live->timers[timer], EV_TIMEOUT, 0);
	else if (event_add(live->timers[timer], &delay))
		handle_fail(live->source.mon, fail_no_memory());
}

static int check(struct live *live)
{
	uint64_t now = live_now(live->source.mon);

	clock_note_changes(live, now);
	return rings_report_losses(live, now) ?: call_features(live, check);
}

static int live_flush(struct source *source)
{
	struct live *live = live_of_source(source);
	int error = check(live) ?: live_drain(source->mon);

	return !error && live->scan_due ? scan(live) : error;
}

static int live_tick(struct source *source)
{
	struct live *live = live_of_source(source);
	struct sbmon *mon = source->mon;
	int error = check(live) ?: live_drain(mon) ?: call_features(live, tick);

	live_note(mon, NULL, NOTE_TICK, NULL, 0);
	return error ?: live_drain(mon);
}

static void end_if(struct live *live, int error)
{
	if (error)
		handle_fail(live->source.mon, error);
}

static void on_check(evutil_socket_t fd, short what, void *live)
{
	end_if(live, hotplug_check(live) ?: check(live));
}

static void on_scan(evutil_socket_t fd, short what, void *context)
{
	struct live *live = context;

	end_if(live, live->scan_due ? scan(live) : 0);
}

static void on_tick(evutil_socket_t fd, short what, void *context)
{
	struct live *live = context;

	end_if(live, live_tick(&live->source));
}

static void on_end(evutil_socket_t fd, short what, void *context)
{
	struct live *live = context;

	sbmon_request_stop(live->source.mon);
}

static int make_timers(struct live *live)
{
	static const struct {
		event_callback_fn callback;
		short flags;
	} kinds[TIMERS] = {
		[TIMER_DRAIN] = { drain_on_timer, 0 }, [TIMER_CHECK] = { on_check, EV_PERSIST },
		[TIMER_SCAN] = { on_scan, 0 },	       [TIMER_TICK] = { on_tick, EV_PERSIST },
		[TIMER_DURATION] = { on_end, 0 },
	};
	struct event_base *base = handle_base(live->source.mon);

	for (int i = 0; i < TIMERS; i++) {
		live->timers[i] = event_new(base, -1, kinds[i].flags, kinds[i].callback, live);
		if (!live->timers[i])
			return fail_no_memory();
	}
	live->woken = event_new(base, live->wake_fd, EV_READ | EV_PERSIST, drain_on_wakeup, live);
	return !live->woken || event_add(live->woken, NULL) ? fail_no_memory() : 0;
}

static void start_timers(struct live *live)
{
	const struct sbmon_opts *opts = handle_opts(live->source.mon);

	live_set_timer(live, TIMER_DRAIN, 0);
	live_set_timer(live, TIMER_CHECK, CHECK_PERIOD_US);
	if (opts->interval_ms)
		live_set_timer(live, TIMER_TICK, opts->interval_ms * 1000ULL);
	if (opts->duration_ms)
		live_set_timer(live, TIMER_DURATION, opts->duration_ms * 1000);
}

static int live_prepare(struct source *source)
{
	struct live *live = live_of_source(source);
	struct target *target = &live->state->target;
	int error = live->command.argv ? command_fork(&live->command) : 0;

	if (!error && live->command.argv && target_is_all(target) && !target->cpus.count &&
	    !(target->flags & SBMON_TARGET_ALL))
		target->command_pid = live->target->command_pid = live->command.pid;
	return error;
}

void live_lacks_bpf(struct sbmon *mon)
{
	snprintf(live_of(mon)->lacks, sizeof(live_of(mon)->lacks), "%s", sbmon_error());
}

static void note_beginning(struct live *live)
{
	struct sbmon *mon = live->source.mon;
	struct stamp stamp = { .time = live_now(mon), .cpu = -1 };
	struct {
		struct note_begin begin;
		char lacks[sizeof(live->lacks)];
	} body = { .begin = { NOTE_FORMAT_VERSION, handle_wanted(mon), handle_opts(mon)->view } };

	memcpy(body.lacks, live->lacks, sizeof(body.lacks));
	live_note(mon, &stamp, NOTE_BEGIN, &body, sizeof(body.begin) + strlen(body.lacks) + 1);
	clock_note_changes(live, stamp.time);
	if (live->target)
		live_note(mon, &stamp, NOTE_TARGET, live->target, live->target_size);
}

static int run_command(struct live *live)
{
	if (!live->command.argv)
		return 0;
	live->command_ended = event_new(handle_base(live->source.mon), live->command.pidfd, EV_READ,
					on_end, live);
	if (!live->command_ended || event_add(live->command_ended, NULL))
		return fail_no_memory();
	return command_execute(&live->command);
}

static int live_open(struct source *source)
{
	struct live *live = live_of_source(source);
	int error = make_timers(live)			 ?:
			    call_features(live, prepare) ?:
			    call_features(live, load)	 ?:
			    hotplug_listen(live)	 ?:
							   rings_open(live);

	if (error)
		return error;
	note_beginning(live);
	/* First listen, then look: what happens in between is seen twice, and not missed. */
	error = call_features(live, start)		 ?:
			rings_poll(live, true)		 ?:
			rings_enable(&live->rings, true) ?:
							   scan(live);
	error = error				       ?:
			handle_open_error(source->mon) ?:
			call_features(live, begin)     ?:
							 run_command(live);
	if (error)
		return error;
	start_timers(live);
	live->opened = true;
	return 0;
}

static int live_subscribed(struct source *source)
{
	return call_features(live_of_source(source), subscribed);
}

static int finish(struct live *live)
{
	struct sbmon *mon = live->source.mon;
	int error = hotplug_check(live)		      ?:
			    live_drain(mon)	      ?:
			    call_features(live, stop) ?:
							rings_enable(&live->rings, false);

	error = error ?: live_flush(&live->source) ?: drain_all(live);
	error = error ?: call_features(live, finish) ?: drain_all(live);
	live_note(mon, NULL, NOTE_END, NULL, 0);
	return error ?: drain_all(live);
}

static void free_event(struct event **event)
{
	if (*event)
		event_free(*event);
	*event = NULL;
}

static void let_go(struct live *live)
{
	while (live->nr_features) {
		struct feature *feature = &live->features[--live->nr_features];

		if (feature->ops->release)
			feature->ops->release(feature->self);
	}
	for (int i = 0; i < TIMERS; i++)
		free_event(&live->timers[i]);
	free_event(&live->woken);
	free_event(&live->command_ended);
	hotplug_release(live);
	rings_close(&live->rings);
}

static int live_close(struct source *source)
{
	struct live *live = live_of_source(source);
	int error = live->opened ? finish(live) : 0;

	/* Features may have subscribed to it. */
	if (live->state->begun)
		state_end(live->state);
	let_go(live);
	return error;
}

static void live_free(struct source *source)
{
	struct live *live = live_of_source(source);

	let_go(live);
	command_release(&live->command);
	order_free(&live->order);
	hierarchy_close(&live->hierarchy);
	close_fd(&live->proc_fd);
	close_fd(&live->wake_fd);
	free(live->features);
	free(live->target);
	free(live);
}

static const struct source_ops live_ops = {
	.prepare = live_prepare,
	.open = live_open,
	.subscribed = live_subscribed,
	.flush = live_flush,
	.tick = live_tick,
	.close = live_close,
	.free = live_free,
};

int live_source_new(struct sbmon *mon, struct source **source)
{
	struct live *live = malloc(sizeof(*live));
	int error;

	if (!live)
		return fail_no_memory();
	*live = (struct live){ .source = { .ops = &live_ops, .mon = mon },
			       .state = handle_state(mon),
			       .proc_fd = -1,
			       .hierarchy.fd = -1,
			       .command = COMMAND_NONE,
			       .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	*source = &live->source;
	if (live->wake_fd < 0)
		return fail(-errno, "cannot make an eventfd: %m");
	error = scan_open_proc(live);
	if (error)
		return error;
	clock_init(live);
	return hierarchy_open(&live->hierarchy, live->proc_fd) ?: events_declare(live);
}
