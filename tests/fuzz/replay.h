/* SPDX-License-Identifier: GPL-2.0-only */
/* Replays a file, and reads all that its events point to. */
#ifndef TESTS_FUZZ_REPLAY_H
#define TESTS_FUZZ_REPLAY_H

#include <sbmon/count.h>
#include <sbmon/symbols.h>
#include <stdio.h>
#include <string.h>

#include "fuzz.h"

#define MAX_NAMED_FRAMES 16

static volatile uint64_t sum;
static uint64_t last_time;

static inline void touch(const char *string)
{
	sum += string ? strlen(string) : 0;
}

static inline void touch_prog(const struct sbmon_prog *prog)
{
	touch(prog->name);
	touch(prog->type);
	touch(prog->cgroup);
	for (uint32_t i = 0; i < prog->nr_maps; i++)
		sum += prog->map_ids[i];
	for (uint32_t i = 0; i < prog->nr_ranges; i++)
		sum += prog->ranges[i].address;
}

static inline void touch_counts(const struct sbmon_counts *counts)
{
	for (size_t row = 0; row < counts->nr_rows; row++) {
		touch(counts->rows[row]->name);
		for (uint32_t i = 0; i < counts->nr_counters; i++)
			sum += sbmon_estimate(counts->counters[i], &counts->rows[row]->delta[i]) >
			       0;
	}
}

static inline int touch_event(const struct sbmon_event *event, void *mon)
{
	const struct sbmon_stack *stack;

	if (event->time_ns < last_time)
		abort();
	last_time = event->time_ns;

	for (const struct sbmon_cgroup *cgroup = event->cgroup; cgroup; cgroup = cgroup->parent)
		touch(cgroup->path);
	if (event->task)
		touch(event->task->cgroup ? event->task->cgroup->path : event->task->comm);
	if (event->prog)
		touch_prog(event->prog);
	if (event->kind == SBMON_EXEC)
		for (uint32_t at = 0; at < event->exec->args_size; at++)
			at += strlen(event->exec->args + at);
	if (event->kind == SBMON_COUNTS)
		touch_counts(event->counts);
	return event->kind == SBMON_SAMPLE ? sbmon_sample_stack(mon, event, &stack) : 0;
}

static inline int replay(int fd)
{
	char path[32];
	struct sbmon_opts opts = { .size = sizeof(opts), .input = path };
	const struct sbmon_frame *frame;
	struct sbmon *mon;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	last_time = 0;
	if (sbmon_new(&mon, &opts) || sbmon_track_symbols(mon, NULL) ||
	    sbmon_subscribe(mon, INT32_MAX, touch_event, mon) < 0 || sbmon_start(mon))
		abort();
	sbmon_wait(mon);
	for (uint32_t id = 0; id < MAX_NAMED_FRAMES && !sbmon_name_frame(mon, id, 0, &frame); id++)
		touch(frame->function);
	sbmon_free(mon);
	return close(fd);
}

#endif
