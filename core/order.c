// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "order.h"
#include "util.h"

/* A batch that grew beyond this during a backlog gives its memory back. */
#define KEPT_ROOM (16 << 20)

bool order_grow(struct order_batch *batch, size_t end)
{
	return !array_reserve(&batch->bytes, &batch->room, end, 1) &&
	       !array_reserve(&batch->entries, &batch->capacity, batch->count + 1,
			      sizeof(*batch->entries));
}

static size_t run_end(const struct order_entry *entries, size_t start, size_t count)
{
	size_t end = start < count ? start + 1 : count;

	while (end < count && entries[end - 1].time <= entries[end].time)
		end++;
	return end;
}

static void merge(struct order_entry *to, const struct order_entry *left,
		  const struct order_entry *middle, const struct order_entry *end)
{
	const struct order_entry *right = middle;

	while (left < middle && right < end)
		*to++ = right->time < left->time ? *right++ : *left++;
	to = mempcpy(to, left, (middle - left) * sizeof(*to));
	memcpy(to, right, (end - right) * sizeof(*to));
}

/* Each ring is already in order, so merging its runs takes a few passes where qsort takes many. */
static int sort(struct order *order)
{
	struct order_batch *batch = &order->filling;
	size_t count = batch->count;

	while (run_end(batch->entries, 0, count) < count) {
		const struct order_entry *from = batch->entries;

		if (array_reserve(&order->scratch, &order->scratch_capacity, count, sizeof(*from)))
			return -ENOMEM;
		for (size_t start = 0, end; start < count; start = end) {
			size_t middle = run_end(from, start, count);

			end = run_end(from, middle, count);
			merge(order->scratch + start, from + start, from + middle, from + end);
		}
		swap(batch->entries, order->scratch);
		swap(batch->capacity, order->scratch_capacity);
	}
	return 0;
}

static struct perf_event_header *record_at(const struct order_batch *batch, size_t index)
{
	return (void *)(batch->bytes + batch->entries[index].offset);
}

/* Leaves the first @due records in the leaving batch, and the others in the filling one. */
static int split(struct order *order, size_t due)
{
	const struct order_batch *leaving = &order->leaving;

	swap(order->filling, order->leaving);
	order->filling.count = order->filling.used = 0;

	for (size_t i = due; i < leaving->count; i++) {
		const struct order_entry *entry = &leaving->entries[i];
		void *copy = order_push(order, entry->time, entry->size);

		if (!copy) {
			swap(order->filling, order->leaving);
			return -ENOMEM;
		}
		memcpy(copy, record_at(leaving, i), entry->size);
	}
	return 0;
}

static void batch_free(struct order_batch *batch)
{
	free(batch->bytes);
	free(batch->entries);
	*batch = (struct order_batch){};
}

static int deliver_due(struct order *order, order_deliver deliver, void *context)
{
	struct order_batch *leaving = &order->leaving;

	while (order->next < order->due) {
		int result = deliver(record_at(leaving, order->next), context);

		order->next += result != ORDER_HOLD;
		if (result)
			return result;
	}
	order->passed = order->horizon;
	if (leaving->room > KEPT_ROOM && leaving->used < leaving->room / 4)
		batch_free(leaving);
	return 0;
}

int order_release(struct order *order, uint64_t horizon, order_deliver deliver, void *context)
{
	int result = deliver_due(order, deliver, context) ?: sort(order);
	size_t due = order->filling.count;

	if (result)
		return result;
	while (due && order->filling.entries[due - 1].time > horizon)
		due--;
	if (due && split(order, due))
		return -ENOMEM;
	order->next = 0;
	order->due = due;
	order->horizon = horizon;
	return deliver_due(order, deliver, context);
}

void order_free(struct order *order)
{
	batch_free(&order->filling);
	batch_free(&order->leaving);
	free(order->scratch);
	*order = (struct order){};
}
