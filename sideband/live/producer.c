// SPDX-License-Identifier: GPL-2.0-only
/* The producers of a run, and what they may ask of it. */
#include <errno.h>
#include <stdlib.h>

#include "live.h"

#define for_each_producer(each, live)                           \
	for (const struct producer *(each) = (live)->producers; \
	     (each) < (live)->producers + (live)->nr_producers; (each)++)

static void release(const struct producer *producer)
{
	if (producer->ops->release)
		producer->ops->release(producer->self);
	free(producer->self);
}

int producer_add(struct sbmon *mon, const struct producer_ops *ops, void *self)
{
	struct producer producer = { ops, self };
	struct live *live = live_of(mon);

	if (array_reserve(&live->producers, &live->producers_capacity, live->nr_producers + 1,
			  sizeof(producer))) {
		if (ops->stop)
			ops->stop(self);
		release(&producer);
		return -ENOMEM;
	}
	live->producers[live->nr_producers++] = producer;
	return 0;
}

void *producer_find(const struct sbmon *mon, const struct producer_ops *ops)
{
	for_each_producer(each, live_of(mon))
		if (each->ops == ops)
			return each->self;
	return NULL;
}

int producers_plan(struct live *live)
{
	int error = 0;

	for (size_t i = live->nr_producers; !error && i--;)
		if (live->producers[i].ops->plan)
			error = live->producers[i].ops->plan(live->source.mon,
							     live->producers[i].self, &live->plan);
	return error;
}

int producers_start(struct live *live)
{
	int error = 0;

	for_each_producer(each, live)
		if (!error && each->ops->start)
			error = each->ops->start(live->source.mon, each->self);
	return error;
}

int producers_extend(struct live *live, uint32_t needs)
{
	uint32_t added = needs & ~live->plan.needs;
	struct sbmon *mon = live->source.mon;
	int error = 0;

	live->plan.needs |= added;
	for_each_producer(each, live)
		if (!error && each->ops->late_needs & added)
			error = each->ops->plan(mon, each->self, &live->plan) ?:
					each->ops->start(mon, each->self);
	if (error)
		live->plan.needs &= ~added;
	/* The tables have done without these so far. */
	else if (added & (NEED_LIFECYCLE | NEED_ALL_TASKS))
		live_rescan(mon);
	return error;
}

int producers_scan(const struct live *live, struct scan *scan)
{
	int error = 0;

	for_each_producer(each, live)
		if (!error && each->ops->scan)
			error = each->ops->scan(live->source.mon, each->self, scan);
	return error;
}

int producers_poll(struct live *live, enum poll_reason reason, size_t *next)
{
	for (size_t i = next ? *next : 0; i < live->nr_producers; i++) {
		const struct producer *each = &live->producers[i];
		int result =
			each->ops->poll ? each->ops->poll(live->source.mon, each->self, reason) : 0;

		if (next)
			*next = i;
		if (result)
			return result;
	}
	return 0;
}

void producers_enrich(struct live *live, const struct record *record)
{
	for_each_producer(each, live)
		if (each->ops->enriches == record->header->type)
			each->ops->enrich(live->source.mon, each->self, record);
}

void producers_stop(struct live *live)
{
	for (size_t i = live->nr_producers; i--;)
		if (live->producers[i].ops->stop)
			live->producers[i].ops->stop(live->producers[i].self);
}

void producers_release(struct live *live)
{
	while (live->nr_producers)
		release(&live->producers[--live->nr_producers]);
	free(live->producers);
}

uint64_t live_now(const struct sbmon *mon)
{
	return clocks_now(live_clocks(mon));
}

const struct clocks *live_clocks(const struct sbmon *mon)
{
	return &live_of(mon)->clocks;
}

int live_proc_fd(const struct sbmon *mon)
{
	return live_of(mon)->proc_fd;
}

const struct hierarchy *live_hierarchy(const struct sbmon *mon)
{
	return &live_of(mon)->hierarchy;
}

struct queue *live_queue(struct sbmon *mon)
{
	return &live_of(mon)->queue;
}

const struct plan *live_plan(const struct sbmon *mon)
{
	return &live_of(mon)->plan;
}

void live_submit(struct sbmon *mon, struct job *job)
{
	workers_submit(live_of(mon)->workers, job);
}

void live_stay_alert(struct sbmon *mon)
{
	live_of(mon)->batch.urgent = true;
}

void live_set_timer(struct live *live, enum timer timer, uint64_t delay_us)
{
	struct timeval delay = timeval_of_us(delay_us);

	if (live->timers[timer] && event_add(live->timers[timer], &delay))
		handle_fail(live->source.mon, fail_no_memory());
}

void live_rescan(struct sbmon *mon)
{
	struct scanner *scanner = &live_of(mon)->scanner;
	uint64_t now = live_now(mon);

	scanner->due = true;
	live_set_timer(live_of(mon), TIMER_SCAN,
		       scanner->earliest > now ? (scanner->earliest - now) / NSEC_PER_USEC : 0);
}

uint64_t live_scan_time(const struct sbmon *mon)
{
	return live_of(mon)->scanner.time;
}
