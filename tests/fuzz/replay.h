/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Replays a file, and reads all that its events point to. It does without a
 * handle, whose thread and loop would cost more than the parsing.
 */
#ifndef TESTS_FUZZ_REPLAY_H
#define TESTS_FUZZ_REPLAY_H

#include <sbmon/count.h>
#include <sbmon/usage.h>
#include <string.h>

#include "fuzz.h"
#include "perfdata/replay.h"
#include "profile/profile.h"
#include "symbols/naming.h"
#include "symbols/symbols.h"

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

static inline void touch_usage(const struct sbmon_prog_usage *usage)
{
	touch_prog(usage->prog);
	for (uint32_t i = 0; i < usage->nr_holders; i++)
		touch(usage->holders[i]->comm);
	for (uint32_t i = 0; i < usage->nr_attachments; i++) {
		touch(usage->attachments[i]->kind);
		touch(usage->attachments[i]->target);
	}
}

static inline void touch_sample(struct state *state, const struct sbmon_event *event)
{
	const struct sbmon_waker *waker = event->sample->waker;
	struct symbols *symbols = symbols_of(state);
	const struct sbmon_stack *stack;

	touch(waker ? waker->comm : NULL);
	if (sbmon_sample_state(event->sample) > SBMON_BLOCKED)
		abort();
	if (!stacks_resolve(symbols, event))
		stacks_intern(&symbols->stacks, &stack);
}

static inline int touch_event(const struct sbmon_event *event, void *state)
{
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
	if (event->kind == SBMON_BPF_USAGE)
		for (uint32_t i = 0; i < event->bpf_usage->nr_progs; i++)
			touch_usage(event->bpf_usage->progs[i]);
	if (event->kind == SBMON_TIMES)
		touch(event->times->comm);
	if (event->kind == SBMON_SAMPLE)
		touch_sample(state, event);
	return 0;
}

static inline void name_frames(struct symbols *symbols)
{
	const struct sbmon_frame *frame;

	for (size_t id = 0; id < MAX_NAMED_FRAMES && id < symbols->stacks.nr_frames; id++)
		if (!frame_name(symbols, symbols->stacks.frames[id], false, &frame))
			touch(frame->function);
}

static inline int replay(int fd)
{
	struct state state = {};
	struct consumer consumer = { .mask = ~0U, .callback = touch_event, .context = &state };
	struct symbols *symbols = symbols_register(&state);
	struct sbmon_stats stats = {};
	static struct replay source;

	if (!symbols || dispatch_add(&state.dispatch, &consumer) < 0)
		abort();
	last_time = 0;
	memset(&source, 0, sizeof(source));
	replay_init(&source, fd, &state, &stats, false);
	while (replay_step(&source) > 0)
		continue;
	state_end(&state);
	name_frames(symbols);
	replay_release(&source);
	state_release(&state);
	return close(fd);
}

#endif
