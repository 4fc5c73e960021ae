// SPDX-License-Identifier: GPL-2.0-only
/* The live source: its making, the loop's callbacks, and its end. */
#include <errno.h>
#include <stdlib.h>

#include "live.h"
#include "proc.h"
#include "profile/unwind_stage.h"

static struct live *live_of_source(struct source *source)
{
	return container_of(source, struct live, source);
}

static void on_ring(evutil_socket_t fd, short what, void *live)
{
	requests_advance(live, drain_on_ring(live, fd));
}

static void on_drain(evutil_socket_t fd, short what, void *live)
{
	requests_advance(live, drain_on_timer(live));
}

static void on_wakeup(evutil_socket_t fd, short what, void *live)
{
	requests_advance(live, 0);
}

static void on_check(evutil_socket_t fd, short what, void *context)
{
	struct live *live = context;

	if (!live->ending)
		handle_fail(live->source.mon, hotplug_check(live) ?: live_check(live));
}

/* If the last scan is still under way, its end sets the timer again. */
static void on_scan(evutil_socket_t fd, short what, void *context)
{
	struct live *live = context;
	int result = live->scanner.due && !live->ending ? scan_queue(live) : 0;

	handle_fail(live->source.mon, result < 0 ? result : 0);
}

static void on_tick(evutil_socket_t fd, short what, void *context)
{
	struct live *live = context;

	if (!live->tick.prev)
		requests_submit(live, &live->tick);
}

static void on_duration(evutil_socket_t fd, short what, void *context)
{
	struct live *live = context;

	sbmon_request_stop(live->source.mon);
}

/* Only if something waits, or each write of a dump would bring on a drain and the next write. */
static bool on_jobs(void *context)
{
	struct live *live = context;

	if (!live->held && !live->requests)
		return false;
	queue_wake(&live->queue);
	return true;
}

static int make_timers(struct live *live)
{
	static const struct {
		event_callback_fn callback;
		short flags;
	} kinds[TIMERS] = {
		[TIMER_DRAIN] = { on_drain, 0 },       [TIMER_CHECK] = { on_check, EV_PERSIST },
		[TIMER_SCAN] = { on_scan, 0 },	       [TIMER_TICK] = { on_tick, EV_PERSIST },
		[TIMER_DURATION] = { on_duration, 0 },
	};

	for (int i = 0; i < TIMERS; i++) {
		live->timers[i] = event_new(live->source.mon->base, -1, kinds[i].flags,
					    kinds[i].callback, live);
		if (!live->timers[i])
			return fail_no_memory();
	}
	live->queue.drain = live->timers[TIMER_DRAIN];
	return 0;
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

static int make_plan(struct live *live)
{
	int error;

	plan_init(&live->plan, &live->state->dispatch);
	error = producers_plan(live);
	events_follow_plan(live);
	return error ?: plan_check(&live->plan, &live->state->dispatch);
}

static int live_open(struct source *source)
{
	struct live *live = live_of_source(source);
	int error = make_timers(live);

	error = error ?:
			workers_new(&live->workers, source->mon->base, live->proc_fd, on_jobs,
				    live);
	return error ?: make_plan(live) ?: hotplug_listen(live) ?: rings_open(live);
}

static int live_extend(struct source *source, uint32_t mask)
{
	struct live *live = live_of_source(source);

	return plan_check_late(&live->plan, mask) ?: producers_extend(live, needs_of(mask));
}

static void live_submit_request(struct source *source, struct request *request)
{
	requests_submit(live_of_source(source), request);
}

static void live_close(struct source *source)
{
	struct live *live = live_of_source(source);

	live->closed = true;
	live->queue.drain = NULL;
	for (int i = 0; i < TIMERS; i++)
		free_event(&live->timers[i]);
	free_event(&live->command_event);
	producers_stop(live);
	hotplug_release(live);
	rings_close(&live->rings);

	if (live->workers) {
		workers_cancel(live->workers);
		while (workers_are_busy(live->workers) &&
		       !event_base_loop(source->mon->base, EVLOOP_ONCE))
			continue;
		workers_stop(live->workers);
	}
	requests_abandon(live);
}

static void free_memory(void *context)
{
	struct live *live = context;

	producers_release(live);
	handle_free(live->source.mon);
	scan_release(&live->scanner);
	order_free(&live->queue.order);
	hierarchy_close(&live->hierarchy);
	close_fd(&live->proc_fd);
	unwind_stage_free(live->unwind_stage);
	free(live->target);
	free(live);
}

static void live_free(struct source *source)
{
	struct live *live = live_of_source(source);

	if (!live->closed)
		live_close(source);
	command_release(&live->command);
	workers_free(live->workers, free_memory, live);
}

static const struct source_ops live_ops = {
	.prepare = live_prepare,
	.open = live_open,
	.extend = live_extend,
	.submit = live_submit_request,
	.close = live_close,
	.free = live_free,
};

int live_source_new(struct sbmon *mon)
{
	struct live *live = malloc(sizeof(*live));

	if (!live)
		return fail_no_memory();
	*live = (struct live){ .source = { .ops = &live_ops, .mon = mon },
			       .state = &mon->state,
			       .tick.kind = REQUEST_TICK,
			       .proc_fd = proc_open(),
			       .hierarchy.fd = -1,
			       .command = COMMAND_NONE,
			       .on_ring = on_ring,
			       .on_wakeup = on_wakeup,
			       .queue.clocks = &live->clocks };
	mon->source = &live->source;
	if (live->proc_fd < 0)
		return live->proc_fd;
	clocks_init(&live->clocks, live->proc_fd);
	return hierarchy_open(&live->hierarchy, live->proc_fd) ?: events_declare(live);
}
