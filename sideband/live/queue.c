// SPDX-License-Identifier: GPL-2.0-only
#include "queue.h"
#include "encode.h"

void emit_kernel_record(struct queue *queue, const struct sample_id *sample_id, uint32_t type,
			uint16_t misc, const void *body, size_t size, const char *name)
{
	void *room = queue_push(queue, sample_id->time, kernel_record_size(size, name));

	if (room)
		encode_kernel_record(room, sample_id, type, misc, body, size, name);
}

void emit_record(struct queue *queue, const struct sample_id *sample_id, uint32_t kind,
		 const void *body, size_t size)
{
	struct sample_id now = { .time = sample_id ? 0 : clocks_now(queue->clocks), .cpu = -1 };
	void *room;

	sample_id = sample_id ?: &now;
	room = queue_push(queue, sample_id->time, own_record_size(size));
	if (room)
		encode_sbmon_record(room, sample_id, kind, body, size);
}

void queue_count_loss(struct queue *queue, enum sbmon_loss cause, uint64_t count)
{
	queue->lost[cause] += count;
	if (count)
		queue_wake(queue);
}

void queue_emit_losses(struct queue *queue)
{
	for (size_t cause = 0; cause < ARRAY_SIZE(queue->lost); cause++) {
		struct record_loss body = { .count = queue->lost[cause], .cause = cause };
		struct sample_id now = { .cpu = -1 };
		void *room;

		if (!body.count)
			continue;
		now.time = clocks_now(queue->clocks);
		/* Without memory, it is tried again at the next drain. */
		room = order_push(&queue->order, now.time, own_record_size(sizeof(body)));
		if (!room)
			return;
		encode_sbmon_record(room, &now, RECORD_LOSS, &body, sizeof(body));
		queue->lost[cause] = 0;
	}
}

static int join_record(const struct perf_event_header *header, void *queue)
{
	const struct record_header *record = (const void *)header;

	emit_record(queue, NULL, record->kind, record + 1, record->size);
	return 0;
}

void queue_join(struct queue *queue, struct queue *from)
{
	if (order_release(&from->order, UINT64_MAX, join_record, queue))
		from->lost[SBMON_LOSS_MEMORY] += from->order.filling.count;
	order_free(&from->order);
	for (size_t cause = 0; cause < ARRAY_SIZE(queue->lost); cause++) {
		queue_count_loss(queue, cause, from->lost[cause]);
		from->lost[cause] = 0;
	}
}
