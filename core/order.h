/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Holds records that arrive CPU by CPU, and releases them by time; those of one
 * time keep their order. An entry owns its bytes, which may exceed a record's limit.
 */
#ifndef CORE_ORDER_H
#define CORE_ORDER_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util.h"

struct order_entry {
	uint64_t time;
	uint64_t offset : 40, size : 24;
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
	size_t next, due; /* entries of the leaving batch */
	uint64_t horizon; /* of that batch */
	uint64_t passed;  /* the last horizon up to which all was delivered */
	struct order_entry *scratch;
	size_t scratch_capacity;
};

/* Returns 0, a negative errno, or this to get the same entry first at the next release. */
#define ORDER_HOLD 1
typedef int (*order_deliver)(const struct perf_event_header *header, void *context);

bool order_grow(struct order_batch *batch, size_t end);

/* Room for a record of @size bytes, to be filled before the next call. NULL if out of memory. */
static inline void *order_push(struct order *order, uint64_t time, size_t size)
{
	struct order_batch *batch = &order->filling;
	size_t offset = batch->used, end = offset + ALIGN8(size);

	if ((end > batch->room || batch->count == batch->capacity) && !order_grow(batch, end))
		return NULL;
	batch->entries[batch->count++] = (struct order_entry){ time, offset, size };
	batch->used = end;
	return batch->bytes + offset;
}

/*
 * Delivers the records up to and at @horizon, until one delivery fails or is
 * held, and returns its result. What @deliver pushes waits for the next call.
 */
int order_release(struct order *order, uint64_t horizon, order_deliver deliver, void *context);

void order_free(struct order *order);

static inline bool order_is_empty(const struct order *order)
{
	return !order->filling.count && order->next == order->due;
}

/* The bytes that are in use. */
static inline size_t order_size(const struct order *order)
{
	return order->filling.used + (order->next < order->due ? order->leaving.used : 0);
}

#endif
