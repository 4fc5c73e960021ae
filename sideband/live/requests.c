// SPDX-License-Identifier: GPL-2.0-only
/*
 * The start, a flush, a tick and the end are each a list of steps. Before each
 * step, the records that exist by then are delivered. The queue may be waiting
 * for a job, and so may a step; the loop goes on meanwhile.
 */
#include <errno.h>
#include <utlist.h>

#include "live.h"

#define CHECK_PERIOD_US 2000000

/* Returns 0, POLL_AGAIN or a negative errno. */
typedef int (*step)(struct live *live, struct request *request);

static void emit_clock_changes(struct live *live, uint64_t time)
{
	if (clocks_update_wall(&live->clocks, &live->wall))
		emit_record(&live->queue, &(struct sample_id){ .time = time, .cpu = -1 },
			    RECORD_CLOCK, &live->wall, sizeof(live->wall));
}

int live_check(struct live *live)
{
	uint64_t now = clocks_now(&live->clocks);

	emit_clock_changes(live, now);
	return rings_report_losses(live, now) ?: producers_poll(live, POLL_CHECK, NULL);
}

/* No later scan could make up for the loss of these. */
static int emit_beginning(struct live *live)
{
	struct sample_id now = { .time = clocks_now(&live->clocks), .cpu = -1 };
	struct {
		struct record_begin fixed;
		char without_bpf[sizeof(live->plan.without_bpf)];
	} body = { .fixed = { DUMP_FORMAT_VERSION, live->state->dispatch.subscribed,
			      live->source.mon->opts.view } };
	char *end = stpcpy(body.without_bpf, live->plan.without_bpf) + 1;

	emit_record(&live->queue, &now, RECORD_BEGIN, &body, end - (char *)&body);
	emit_clock_changes(live, now.time);
	if (live->target)
		emit_record(&live->queue, &now, RECORD_TARGET, live->target, live->target_size);
	return live->queue.lost[SBMON_LOSS_MEMORY] ? fail_no_memory() : 0;
}

/* First listen, then look: what happens in between is seen twice, and not missed. */
static int listen_and_scan(struct live *live, struct request *request)
{
	int error = emit_beginning(live) ?: producers_start(live);

	return error					?:
		       rings_poll(live, true)		?:
		       rings_enable(&live->rings, true) ?:
							  scan_queue(live);
}

/*
 * A step that only brings one more drain: for the end of a scan, which is emitted
 * once its findings are delivered, and for what was forked while the filter caught up.
 */
static int drain_again(struct live *live, struct request *request)
{
	return 0;
}

static int await_writes(struct live *live, struct request *request)
{
	request->writes = request->writes ?: workers_ordered_submitted(live->workers);
	return workers_ordered_done(live->workers) < request->writes ? POLL_AGAIN : 0;
}

static int poll_begin(struct live *live, struct request *request)
{
	return producers_poll(live, POLL_BEGIN, &request->producer);
}

static void on_command_exit(evutil_socket_t fd, short what, void *mon)
{
	sbmon_request_stop(mon);
}

static int watch_command(struct live *live, int fd, event_callback_fn callback, void *context)
{
	live->command_event = event_new(live->source.mon->base, fd, EV_READ, callback, context);
	return !live->command_event || event_add(live->command_event, NULL) ? fail_no_memory() : 0;
}

static int execute_command(struct live *live, struct request *request)
{
	struct command *command = &live->command;
	int error = 0;

	if (!command->argv)
		return 0;
	if (!live->command_event) {
		error = watch_command(live, command->socket, live->on_wakeup, live);
		if (!error)
			command_execute(command);
	}
	if (error || !command_has_executed(command))
		return error ?: POLL_AGAIN;
	free_event(&live->command_event);
	return command_result(command) ?:
		       watch_command(live, command->pidfd, on_command_exit, live->source.mon);
}

static int publish_dumps(struct live *live, struct request *request)
{
	request->writes = 0;
	return dumps_publish(live);
}

static int start_timers(struct live *live, struct request *request)
{
	const struct sbmon_opts *opts = &live->source.mon->opts;

	queue_wake(&live->queue);
	live_set_timer(live, TIMER_CHECK, CHECK_PERIOD_US);
	if (opts->interval_ms)
		live_set_timer(live, TIMER_TICK, opts->interval_ms * 1000ULL);
	if (opts->duration_ms)
		live_set_timer(live, TIMER_DURATION, opts->duration_ms * 1000);
	live->started = true;
	return 0;
}

static int check(struct live *live, struct request *request)
{
	return live_check(live);
}

static int scan_if_due(struct live *live, struct request *request)
{
	return live->scanner.due ? scan_queue(live) : 0;
}

static int tick(struct live *live, struct request *request)
{
	int result = producers_poll(live, POLL_TICK, &request->producer);

	if (!result)
		emit_record(&live->queue, NULL, RECORD_TICK, NULL, 0);
	return result;
}

static int check_cpus(struct live *live, struct request *request)
{
	return hotplug_check(live);
}

static int poll_stop(struct live *live, struct request *request)
{
	return producers_poll(live, POLL_STOP, &request->producer) ?:
		       rings_enable(&live->rings, false)	   ?:
								     live_check(live);
}

/* Consumers may answer records with records. Those of SBMON_IDLE could do so for ever. */
static int await_empty_queue(struct live *live, struct request *request)
{
	live->ending = true;
	queue_emit_losses(&live->queue);
	if (order_is_empty(&live->queue.order))
		return 0;
	queue_wake(&live->queue);
	return POLL_AGAIN;
}

static int poll_last(struct live *live, struct request *request)
{
	return producers_poll(live, POLL_LAST, &request->producer);
}

static int emit_end(struct live *live, struct request *request)
{
	emit_record(&live->queue, NULL, RECORD_END, NULL, 0);
	return 0;
}

static const step *const steps[] = {
	[REQUEST_START] =
		(const step[]){ listen_and_scan, drain_again, await_writes, poll_begin,
				execute_command, publish_dumps, start_timers, await_writes, NULL },
	[REQUEST_FLUSH] = (const step[]){ check, scan_if_due, drain_again, await_writes, NULL },
	[REQUEST_TICK] = (const step[]){ check, tick, NULL },
	[REQUEST_STOP] = (const step[]){ check_cpus, poll_stop, scan_if_due, await_empty_queue,
					 poll_last, await_empty_queue, emit_end, NULL },
};

static int await_barrier(struct live *live, struct request *request)
{
	int error = 0;

	if (request->barrier) {
		live->settled = 0; /* so that a dump is handed all that was delivered */
		error = drain(live);
	}
	if (!error && request->kind == REQUEST_START && live->source.mon->failed)
		error = handle_result(live->source.mon);
	if (error || live->queue.order.passed < request->barrier)
		return error ?: POLL_AGAIN;
	request->barrier = 0;
	return 0;
}

static int serve(struct live *live, struct request *request)
{
	for (;;) {
		step next = steps[request->kind][request->step];
		int result = await_barrier(live, request);

		if (result || !next)
			return result;
		result = next(live, request);
		if (result)
			return result;
		request->step++;
		request->producer = 0;
		request->barrier = clocks_now(&live->clocks);
	}
}

static void finish(struct live *live, struct request *request, int error)
{
	DL_DELETE(live->requests, request);
	request->prev = NULL;
	if (request->done)
		request->done(request, error);
}

void requests_advance(struct live *live, int error)
{
	struct sbmon *mon = live->source.mon;

	handle_fail(mon, error);
	for (; live->requests && mon->running; error = 0) {
		error = error ?: serve(live, live->requests);
		if (error == POLL_AGAIN)
			return;
		handle_fail(mon, error);
		finish(live, live->requests, error);
	}
}

void requests_submit(struct live *live, struct request *request)
{
	request->step = request->producer = request->barrier = request->writes = 0;
	DL_APPEND(live->requests, request);
	if (request == &live->source.mon->stop)
		workers_hurry(live->workers);
	requests_advance(live, 0);
}

void requests_abandon(struct live *live)
{
	struct sbmon *mon = live->source.mon;

	while (live->requests)
		finish(live, live->requests, mon->failed ? handle_result(mon) : 0);
}
