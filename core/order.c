// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "order.h"
#include "util.h"

#define swap(a, b)                         \
	do {                               \
		__typeof__(a) held_ = (a); \
		(a) = (b);                 \
		(b) = held_;               \
	} while (0)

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
		const struct perf_event_header *header = record_at(leaving, i);
		void *copy = order_push(order, leaving->entries[i].time, header->size);

		if (!copy) {
			swap(order->filling, order->leaving);
			return -ENOMEM;
		}
		memcpy(copy, header, header->size);
	}
	return 0;
}

int order_release(struct order *order, uint64_t horizon, order_deliver deliver, void *context)
{
	const struct order_batch *leaving = &order->leaving;
	size_t due = order->filling.count;
	int error = sort(order);

	if (error)
		return error;
	while (due && order->filling.entries[due - 1].time > horizon)
		due--;
	if (!due)
		return 0;

	error = split(order, due);
	for (size_t i = 0; !error && i < due; i++)
		error = deliver(record_at(leaving, i), context);
	return error;
}

void order_free(struct order *order)
{
	free(order->filling.bytes);
	free(order->filling.entries);
	free(order->leaving.bytes);
	free(order->leaving.entries);
	free(order->scratch);
}
