// SPDX-License-Identifier: GPL-2.0-only
/*
 * Moves records from the rings to the state, in time order.
 *
 * A drain reads the clock, then empties each ring, then releases what is no
 * newer than that reading. A record's cause was published before the record
 * was timestamped, and so before the reading: it is in the queue, on whichever CPU
 * it happened. Hence nothing needs to be held back for a while.
 */
#include <errno.h>
#include <poll.h>

#include "live.h"
#include "profile/unwind_stage.h"

/* A flood is this many wake-ups in a row, with less than this between them on average. */
#define FLOOD_WAKEUPS 16
#define FLOOD_GAP_US 250
#define PAUSE_MIN_US 1000
#define PAUSE_MAX_US 8000
/* A flood stops and starts as its makers are scheduled, and to find it again costs wake-ups. */
#define QUIET_MAX_US 32000
#define PROVISIONAL_MAX_NS (100 * NSEC_PER_MSEC)
#define PAUSE_MIN_RING (256 << 10)

/* Without records of removals, the table of cgroups is rebuilt when it has doubled from this on. */
#define CGROUPS_MIN_GROWTH 1024

/* Reading /proc is slow, so a flood during a scan may queue this many times what the rings hold. */
#define SCAN_BACKLOG 4
#define MAX_BACKLOG (QUEUE_FULL + QUEUE_FULL / 4)
/*
 * Unwinding a backlog gives way to the rings after this long, but not before it has
 * made up for what the drain brought. Or a reader that is short of CPU would only copy.
 */
#define TIME_SLICE_NS (2 * NSEC_PER_MSEC)

static int deliver(const struct perf_event_header *header, void *context)
{
	struct live *live = context;
	int result;

	if (live->full_dumps || live->batch.out_of_time)
		return ORDER_HOLD;
	if (header->type == ENTRY_SCAN)
		return scan_deliver(live);
	if (header->type != ENTRY_MESSAGE)
		return live_apply(live, header, NULL);

	result = unwind_stage_deliver(live->unwind_stage, (void *)(header + 1));
	live->batch.out_of_time = !result && --live->batch.messages < 0 &&
				  clocks_now(&live->clocks) - live->read_at > TIME_SLICE_NS;
	return result;
}

/* If not, the rings fill, and count what they drop. */
static bool has_room(const struct live *live)
{
	size_t limit = live->scanner.stage == SCAN_STARTED ?
			       SCAN_BACKLOG * live->rings.size * live->rings.cpus.count :
			       MAX_BACKLOG;

	return !live->full_dumps && order_size(&live->queue.order) < limit;
}

static void after_release(struct live *live)
{
	const struct state *state = live->state;
	const struct scanner *scanner = &live->scanner;

	if (!state->scan || state->scanning || scanner->due || scanner->stage != SCAN_IDLE)
		return;
	if (!state->lifecycle &&
	    HASH_COUNT(state->cgroups.by_id) > 2 * scanner->cgroups + CGROUPS_MIN_GROWTH)
		live_rescan(live->source.mon);
	/* Not before now: after a loss, members may be missing from the table until the scan. */
	else if (target_is_ids(&state->target) && !live->command.argv && !state->tasks.nr_members &&
		 !live->queue.lost[SBMON_LOSS_MEMORY])
		sbmon_request_stop(live->source.mon);
}

static int end_batch(struct live *live, bool another_follows)
{
	struct state *state = live->state;
	int error;

	if (!live->batch.delivered && !live->idle_due)
		return 0;
	live->provisional = another_follows && live->read_at - live->settled < PROVISIONAL_MAX_NS;
	if (!live->provisional)
		live->settled = live->read_at;
	live->idle_due = live->provisional;
	if (state->begun && !live->ending)
		state_emit_kind(state, SBMON_IDLE);
	live->provisional = false;
	after_release(live);

	error = dispatch_take_error(&state->dispatch);
	queue_count_loss(&live->queue, SBMON_LOSS_MEMORY, error == -ENOMEM);
	return error == -ENOMEM ? 0 : error;
}

static int read_and_release(struct live *live, bool reads)
{
	struct queue *queue = &live->queue;
	int error = 0;

	if (queue->lost[SBMON_LOSS_MEMORY])
		live_rescan(live->source.mon);
	queue_emit_losses(queue);
	if (reads) {
		live->read_at = clocks_now(&live->clocks);
		error = ingest_rings(live, live->read_at);
		live->batch.messages = -(ssize_t)queue->order.filling.count;
		error = error ?: producers_poll(live, POLL_DRAIN, NULL);
		live->batch.messages += (ssize_t)queue->order.filling.count;
	}
	return error ?: order_release(&queue->order, live->read_at, deliver, live);
}

static int drain_once(struct live *live, bool paced)
{
	bool reads = has_room(live), hurry;
	int result;

	live->batch = (struct batch){};
	live->queue.draining = true;
	result = read_and_release(live, reads);
	live->held = result == ORDER_HOLD && !live->batch.out_of_time;
	hurry = !live->held && (result || !reads || live->full_dumps);
	/* Nothing is dropped if the queue cannot be sorted, so the next drain tries again. */
	if (result >= 0 || (result == -ENOMEM && live->started && !live->ending))
		result = end_batch(live, paced || hurry);
	live->queue.draining = false;

	live->held |= live->full_dumps;
	if (!live->held && (hurry || live->queue.lost[SBMON_LOSS_MEMORY] ||
			    (!live->pace.pause_us && !order_is_empty(&live->queue.order))))
		queue_wake(&live->queue);
	return result;
}

int drain(struct live *live)
{
	return drain_once(live, false);
}

static int pause_if_flooded(struct live *live)
{
	struct pace *pace = &live->pace;
	uint64_t now, elapsed;

	/* A producer is racing against something, and must not be kept waiting. */
	if (live->batch.urgent)
		pace->wakeups = 0;
	if (++pace->wakeups < FLOOD_WAKEUPS || pace->pause_us ||
	    live->rings.size < PAUSE_MIN_RING || live->source.mon->opts.latency_ms)
		return 0;

	now = live_now(live->source.mon);
	elapsed = now - pace->since;
	*pace = (struct pace){ .since = now };
	if (elapsed > NSEC_PER_USEC * FLOOD_GAP_US * FLOOD_WAKEUPS)
		return 0;
	pace->pause_us = PAUSE_MIN_US;
	live_set_timer(live, TIMER_DRAIN, pace->pause_us);
	return rings_poll(live, false);
}

static int pause_again(struct live *live)
{
	const struct batch *batch = &live->batch;
	struct pace *pace = &live->pace;

	if (batch->records * 4 * FLOOD_GAP_US >= pace->pause_us)
		pace->quiet_us = 0;
	else
		pace->quiet_us += pace->pause_us;
	if (batch->fullest > live->rings.size / 4)
		pace->pause_us /= 2;
	else if (batch->fullest < live->rings.size / 8 && pace->pause_us < PAUSE_MAX_US)
		pace->pause_us *= 2;

	if (pace->pause_us >= PAUSE_MIN_US && !batch->urgent && pace->quiet_us < QUIET_MAX_US) {
		live_set_timer(live, TIMER_DRAIN, pace->pause_us);
		return 0;
	}
	pace->pause_us = 0;
	return rings_poll(live, true) ?: drain(live);
}

static bool has_hung_up(int fd)
{
	struct pollfd ring = { .fd = fd };

	return poll(&ring, 1, 0) > 0;
}

int drain_on_ring(struct live *live, int fd)
{
	/* A set-uid exec takes a command's events away, and their rings are then ready for ever. */
	if (live->rings.per_task && has_hung_up(fd))
		event_del(event_base_get_running_event(live->source.mon->base));
	return drain(live) ?: pause_if_flooded(live);
}

int drain_on_timer(struct live *live)
{
	uint32_t latency_ms = live->source.mon->opts.latency_ms;
	int error;

	if (latency_ms)
		live_set_timer(live, TIMER_DRAIN, latency_ms * 1000ULL);
	error = drain_once(live, live->pace.pause_us);
	return !error && live->pace.pause_us ? pause_again(live) : error;
}
