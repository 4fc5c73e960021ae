// SPDX-License-Identifier: GPL-2.0-only
/* What a live run does by the clock, and what ends it. */
#include <errno.h>

#include "live.h"

#define CHECK_PERIOD_US 2000000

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

int live_check(struct live *live)
{
	uint64_t now = live_now(live->source.mon);

	clock_note_changes(live, now);
	return rings_report_losses(live, now) ?: call_features(live, check);
}

int live_tick(struct live *live)
{
	struct sbmon *mon = live->source.mon;
	int error = live_check(live) ?: live_drain(mon) ?: call_features(live, tick);

	live_note(mon, NULL, RECORD_TICK, NULL, 0);
	return error ?: live_drain(mon);
}

static void on_check(evutil_socket_t fd, short what, void *live)
{
	live_end_if(live, hotplug_check(live) ?: live_check(live));
}

static void on_scan(evutil_socket_t fd, short what, void *context)
{
	struct live *live = context;

	live_end_if(live, live->scan_due ? scan(live) : 0);
}

static void on_tick(evutil_socket_t fd, short what, void *live)
{
	live_end_if(live, live_tick(live));
}

static void on_end(evutil_socket_t fd, short what, void *context)
{
	struct live *live = context;

	sbmon_request_stop(live->source.mon);
}

int timers_make(struct live *live)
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

void timers_start(struct live *live)
{
	const struct sbmon_opts *opts = handle_opts(live->source.mon);

	live_set_timer(live, TIMER_DRAIN, 0);
	live_set_timer(live, TIMER_CHECK, CHECK_PERIOD_US);
	if (opts->interval_ms)
		live_set_timer(live, TIMER_TICK, opts->interval_ms * 1000ULL);
	if (opts->duration_ms)
		live_set_timer(live, TIMER_DURATION, opts->duration_ms * 1000);
}

int timers_await_command(struct live *live)
{
	live->command_ended = event_new(handle_base(live->source.mon), live->command.pidfd, EV_READ,
					on_end, live);
	return !live->command_ended || event_add(live->command_ended, NULL) ? fail_no_memory() : 0;
}

static void free_event(struct event **event)
{
	if (*event)
		event_free(*event);
	*event = NULL;
}

void timers_free(struct live *live)
{
	for (int i = 0; i < TIMERS; i++)
		free_event(&live->timers[i]);
	free_event(&live->woken);
	free_event(&live->command_ended);
}
