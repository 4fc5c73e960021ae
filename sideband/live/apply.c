// SPDX-License-Identifier: GPL-2.0-only
/* The way out of the queue: each record goes to the state, and from there to the consumers. */
#include <errno.h>

#include "live.h"

int live_apply(struct live *live, const struct perf_event_header *header,
	       const struct record_header *waker)
{
	uint64_t *counts = live->source.stats.records;
	struct record record;
	int error = record_decode(&live->state->evsels, header, &record);

	if (error)
		return error;
	record.waker = waker;
	counts[header->type % SBMON_RECORD_TYPES]++;
	if (waker)
		counts[PERF_RECORD_SBMON]++;
	live->batch.delivered = true;
	error = state_apply(live->state, &record);
	if (error != -ENOMEM)
		return error;
	queue_count_loss(&live->queue, SBMON_LOSS_MEMORY, 1);
	return 0;
}
