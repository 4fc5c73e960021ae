// SPDX-License-Identifier: GPL-2.0-only
/* The public view of the state. Each entry of a table starts with its public part. */
#include <errno.h>
#include <sbmon/profile.h>

#include "count/count.h"
#include "handle.h"
#include "symbols/symbols.h"

const struct sbmon_task *sbmon_find_task(const struct sbmon *mon, int32_t tid)
{
	const struct task *task = tasks_find(&mon->state.tasks, tid);

	return task && !task_has_exited(task) ? &task->public : NULL;
}

const struct sbmon_prog *sbmon_find_prog(const struct sbmon *mon, uint32_t id)
{
	return (const struct sbmon_prog *)progs_find(&mon->state.progs, id);
}

const struct sbmon_cgroup *sbmon_find_cgroup(const struct sbmon *mon, uint64_t id)
{
	return (const struct sbmon_cgroup *)cgroups_find(&mon->state.cgroups, id);
}

const struct sbmon_task *sbmon_next_task(const struct sbmon *mon, const struct sbmon_task *previous)
{
	const struct task *task = previous ? task_of(previous)->hh.next : mon->state.tasks.by_tid;

	while (task && task_has_exited(task))
		task = task->hh.next;
	return (const struct sbmon_task *)task;
}

const struct sbmon_prog *sbmon_next_prog(const struct sbmon *mon, const struct sbmon_prog *previous)
{
	return previous ? ((const struct prog *)previous)->hh.next : (void *)mon->state.progs.by_id;
}

const struct sbmon_cgroup *sbmon_next_cgroup(const struct sbmon *mon,
					     const struct sbmon_cgroup *previous)
{
	return previous ? cgroup_of(previous)->hh.next : (void *)mon->state.cgroups.by_id;
}

const struct sbmon_waker *sbmon_sample_waker(struct sbmon *mon)
{
	return mon->state.sample ? mon->state.sample->waker : NULL;
}

static int get_stats(struct sbmon *mon, void *argument)
{
	const char *unmatched = patterns_unmatched(&mon->state.target.comm);
	const struct symbols *symbols = symbols_of(&mon->state);
	struct sbmon_stats *stats = argument;
	size_t size = stats->size;

	if (size < sizeof(size))
		return fail(-EINVAL, "struct sbmon_stats has no size: set .size with sizeof");
	mon->source->stats.lost = mon->state.lost;
	unmatched = unmatched ?: patterns_unmatched(&mon->state.target.cgroups);
	mon->source->stats.unmatched = unmatched ?: counts_unmatched(&mon->state);
	mon->source->stats.refused_binaries = symbols ? symbols->binaries.refused : 0;
	memset(stats, 0, size);
	memcpy(stats, &mon->source->stats, size < sizeof(*stats) ? size : sizeof(*stats));
	stats->size = size;
	return 0;
}

int sbmon_get_stats(struct sbmon *mon, struct sbmon_stats *stats)
{
	return handle_call(mon, get_stats, stats);
}
