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
#include <sys/eventfd.h>

#include "live.h"

/* A flood is this many wake-ups in a row, with less than this between them on average. */
#define FLOOD_WAKEUPS 16
#define FLOOD_GAP_US 250
#define PAUSE_MIN_US 1000
#define PAUSE_MAX_US 8000
/* A flood stops and starts as its makers are scheduled, and to find it again costs wake-ups. */
#define LULL_MAX_US 32000
#define PROVISIONAL_MAX_NS (100 * NSEC_PER_MSEC)
#define PAUSE_MIN_RING (256 << 10)

/* Without removal records, the table of cgroups is rebuilt when it has doubled from this on. */
#define CGROUPS_MIN_GROWTH 1024

int live_apply(struct sbmon *mon, const struct perf_event_header *header)
{
	struct live *live = live_of(mon);
	struct record record;
	int error = record_decode(&live->state->evsels, header, &record);

	if (error)
		return error;
	if (record.kind & RECORD_PRIVATE) {
		error = call_features(live, private_note, &record);
	} else {
		live->source.stats.records[header->type % SBMON_RECORD_TYPES]++;
		error = state_apply(live->state, &record);
	}
	if (error != -ENOMEM)
		return error;
	live->unqueued++;
	return 0;
}

static int deliver(const struct perf_event_header *header, void *mon)
{
	return live_apply(mon, header);
}

static int read_rings(struct live *live, uint64_t now)
{
	int error = 0;

	live->batch = (struct batch){};
	for (size_t ring = 0; ring < live->rings.cpus.count; ring++) {
		size_t used = evlist_drain(live->rings.evlist, ring, queue_from_ring, live);

		if (used > live->batch.fullest)
			live->batch.fullest = used;
	}
	if (live->batch.fullest && live->batch.fullest + RECORD_MAX_SIZE > live->rings.size)
		error = rings_report_losses(live, now);
	return error ?: call_features(live, gather);
}

int live_collect(struct sbmon *mon)
{
	return read_rings(live_of(mon), live_now(mon));
}

static void after_release(struct live *live)
{
	const struct state *state = live->state;
	uint64_t unqueued = live->unqueued;

	if (unqueued) {
		live_note_loss(live->source.mon, SBMON_LOSS_MEMORY, unqueued);
		live->unqueued = live->unqueued == unqueued ? 0 : unqueued;
		live_rescan(live->source.mon);
	}
	if (!state->lifecycle &&
	    HASH_COUNT(state->cgroups.by_id) > 2 * live->cgroups_scanned + CGROUPS_MIN_GROWTH)
		live_rescan(live->source.mon);

	/* After a loss, members may be missing from the table until the scan. */
	if (target_is_ids(&state->target) && !live->command.argv && !state->tasks.nr_members &&
	    !state->scanning && !live->scan_due)
		sbmon_request_stop(live->source.mon);
}

static int release(struct live *live, uint64_t horizon)
{
	int error;

	if (order_is_empty(&live->order) && !live->owes_idle)
		return 0;
	live->owes_idle = live->provisional;
	error = order_release(&live->order, horizon, deliver, live->source.mon);
	/* Nothing is dropped if the queue cannot be sorted, so the next drain tries again. */
	if (error && error != -ENOMEM)
		return error;
	if (live->state->begun && !live->state->ended)
		state_emit_kind(live->state, SBMON_IDLE);
	after_release(live);
	return 0;
}

static int drain(struct live *live, bool another_follows)
{
	uint64_t now = live_now(live->source.mon);
	int error;

	live->provisional = another_follows && now - live->settled < PROVISIONAL_MAX_NS;
	if (!live->provisional)
		live->settled = now;
	live->draining = true;
	error = read_rings(live, now) ?: release(live, now);
	live->draining = live->provisional = false;

	if (!order_is_empty(&live->order) && !live->pace.pause_us)
		live_set_timer(live, TIMER_DRAIN, 0);
	return error;
}

int live_drain(struct sbmon *mon)
{
	return drain(live_of(mon), false);
}

int drain_all(struct live *live)
{
	int error = 0;

	/* The callbacks may answer with records, and those with more. */
	for (int round = 0; !error && round < 8 && !order_is_empty(&live->order); round++)
		error = release(live, UINT64_MAX);
	return error;
}

void live_wake(struct sbmon *mon)
{
	eventfd_write(live_of(mon)->wake_fd, 1);
}

static int pause_if_flooded(struct live *live)
{
	struct pace *pace = &live->pace;
	uint64_t now, elapsed;

	/* A feature is racing against something, and must not be kept waiting. */
	if (live->batch.urgent)
		pace->wakeups = 0;
	if (++pace->wakeups < FLOOD_WAKEUPS || pace->pause_us ||
	    live->rings.size < PAUSE_MIN_RING || handle_opts(live->source.mon)->latency_ms)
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
		pace->lull_us = 0;
	else
		pace->lull_us += pace->pause_us;
	if (batch->fullest > live->rings.size / 4)
		pace->pause_us /= 2;
	else if (batch->fullest < live->rings.size / 8 && pace->pause_us < PAUSE_MAX_US)
		pace->pause_us *= 2;

	if (pace->pause_us >= PAUSE_MIN_US && !batch->urgent && pace->lull_us < LULL_MAX_US) {
		live_set_timer(live, TIMER_DRAIN, pace->pause_us);
		return 0;
	}
	pace->pause_us = 0;
	return rings_poll(live, true) ?: live_drain(live->source.mon);
}

static bool has_hung_up(int fd)
{
	struct pollfd ring = { .fd = fd };

	return poll(&ring, 1, 0) > 0;
}

void drain_on_wakeup(evutil_socket_t fd, short what, void *context)
{
	struct live *live = context;
	eventfd_t count;

	if (fd == live->wake_fd)
		eventfd_read(fd, &count);
	/* A set-uid exec takes a command's events away, and their rings are then ready for ever. */
	else if (live->rings.per_task && has_hung_up(fd))
		event_del(event_base_get_running_event(handle_base(live->source.mon)));
	live_end_if(live, live_drain(live->source.mon) ?: pause_if_flooded(live));
}

void drain_on_timer(evutil_socket_t fd, short what, void *context)
{
	struct live *live = context;
	uint32_t latency_ms = handle_opts(live->source.mon)->latency_ms;
	int error;

	if (latency_ms)
		live_set_timer(live, TIMER_DRAIN, latency_ms * 1000ULL);
	error = drain(live, live->pace.pause_us);
	if (!error && live->pace.pause_us)
		error = pause_again(live);
	live_end_if(live, error);
}
