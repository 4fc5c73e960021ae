/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds records that arrive CPU by CPU, and releases them by time. Ties keep their order. */
#ifndef CORE_ORDER_H
#define CORE_ORDER_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util.h"

struct order_entry {
	uint64_t time;
	size_t offset;
};

struct order_batch {
	char *bytes;
	size_t used, room;
	struct order_entry *entries;
	size_t count, capacity;
};

/* It starts as zeros. */
struct order {
	struct order_batch filling, leaving;
	struct order_entry *scratch;
	size_t scratch_capacity;
};

typedef int (*order_deliver)(const struct perf_event_header *header, void *context);

bool order_grow(struct order_batch *batch, size_t end);

/* Room for a record of @size bytes, to be filled before the next call. NULL if out of memory. */
static inline void *order_push(struct order *order, uint64_t time, size_t size)
{
	struct order_batch *batch = &order->filling;
	size_t offset = batch->used, end = offset + ALIGN8(size);

	if ((end > batch->room || batch->count == batch->capacity) && !order_grow(batch, end))
		return NULL;
	batch->entries[batch->count++] = (struct order_entry){ time, offset };
	batch->used = end;
	return batch->bytes + offset;
}

/*
 * Delivers the records up to and at @horizon, until one delivery fails.
 * What @deliver pushes waits for the next call.
 */
int order_release(struct order *order, uint64_t horizon, order_deliver deliver, void *context);

void order_free(struct order *order);

static inline bool order_is_empty(const struct order *order)
{
	return !order->filling.count;
}

#endif
