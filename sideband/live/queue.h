/* SPDX-License-Identifier: GPL-2.0-only */
/* Where records wait for their turn. Each producer emits into it. */
#ifndef SIDEBAND_LIVE_QUEUE_H
#define SIDEBAND_LIVE_QUEUE_H

#include <event2/event.h>

#include "clock.h"
#include "order.h"
#include "record.h"

/* Entries that stand for records, and have these in place of a record's type. */
enum {
	ENTRY_SCAN = 0x10000, /* what the scan finds */
	ENTRY_MESSAGE,	      /* of the stack ring, which follows the header */
};

/* Past this many bytes, user stacks are dropped, and none waits for its unwind tables. */
#define QUEUE_FULL (128UL << 20)

/* A job has a queue of its own, without @drain, whose records join the run's when it is done. */
struct queue {
	struct order order;
	const struct clocks *clocks;
	uint64_t lost[SBMON_LOSS_CPUS + 1]; /* and not yet emitted */
	struct event *drain;
	bool draining;
};

/* Asks for a drain. */
static inline void queue_wake(struct queue *queue)
{
	if (queue->drain)
		event_active(queue->drain, EV_TIMEOUT, 0);
}

/* Room for an entry, behind those of the same time. NULL, and a loss, if out of memory. */
static inline void *queue_push(struct queue *queue, uint64_t time, size_t size)
{
	void *room = order_push(&queue->order, time, size);

	queue->lost[SBMON_LOSS_MEMORY] += !room;
	if (!queue->draining)
		queue_wake(queue);
	return room;
}

static inline bool queue_is_full(const struct queue *queue)
{
	return order_size(&queue->order) >= QUEUE_FULL;
}

/*
 * These queue a record at the time of @sample_id. One whose time has passed comes
 * next, and its events bear the present time. Callbacks may call them too.
 */
void emit_kernel_record(struct queue *queue, const struct sample_id *sample_id, uint32_t type,
			uint16_t misc, const void *body, size_t size, const char *name);
/* An sbmon record. A NULL @sample_id means now, and no task. */
void emit_record(struct queue *queue, const struct sample_id *sample_id, uint32_t kind,
		 const void *body, size_t size);

/* Adds to what the next drain reports. */
void queue_count_loss(struct queue *queue, enum sbmon_loss cause, uint64_t count);
void queue_emit_losses(struct queue *queue);

/* Moves a job's sbmon records and its losses into @queue, at the present time. */
void queue_join(struct queue *queue, struct queue *from);

#endif
