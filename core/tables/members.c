// SPDX-License-Identifier: GPL-2.0-only
#include <utlist.h>

#include "members.h"

static void adopt(struct state *state, struct task *task, int32_t root, bool inherits)
{
	struct sbmon_event event = { .kind = SBMON_ADOPT, .task = &task->public };

	if (task->public.root)
		return;
	tasks_set_root(&state->tasks, task, root, inherits);
	state_emit(state, &event);
}

static void adopt_process(struct state *state, struct task *leader, int32_t root)
{
	struct task *thread;

	DL_FOREACH(leader->process.threads, thread)
		adopt(state, thread, root, target_inherits(&state->target));
}

void members_inherit(struct state *state, struct task *child, const struct task *parent)
{
	if (parent && parent->inherits)
		tasks_set_root(&state->tasks, child, parent->public.root, true);
	else
		members_consider_name(state, child);
}

void members_consider_name(struct state *state, struct task *task)
{
	if (state->target.comm.count && task == task->leader && !state->seeding &&
	    patterns_match(&state->target.comm, task->public.comm))
		adopt_process(state, task, task->public.pid);
}

void members_consider_exec(struct state *state, struct task *leader)
{
	if (leader->public.pid == state->target.command_pid && !state->command_ran) {
		state->command_ran = true;
		adopt_process(state, leader, leader->public.pid);
	}
}

/* The nearest ancestor among the target's processes, or 0. */
static int32_t named_ancestor(const struct state *state, const struct task *task)
{
	/* Ids that were reused during the scan could form a loop. */
	for (size_t steps = HASH_COUNT(state->tasks.by_tid); task && steps; steps--) {
		if (numbers_has(&state->target.pids, task->public.ppid))
			return task->public.ppid;
		task = tasks_find(&state->tasks, task->public.ppid);
	}
	return 0;
}

static void adopt_ids(struct state *state)
{
	const struct target *target = &state->target;
	struct task *task;

	for (size_t i = 0; i < target->pids.count; i++) {
		task = tasks_find(&state->tasks, target->pids.all[i]);
		if (task)
			adopt_process(state, task->leader, task->public.pid);
	}
	for (task = state->tasks.by_tid; task; task = task->hh.next) {
		/* A start time means that it was forked during the scan, so after the start. */
		bool descends = target->flags & SBMON_TARGET_TREE ||
				(task->public.start_ns && target_inherits(&state->target));
		int32_t root = descends && task == task->leader ? named_ancestor(state, task) : 0;

		if (root)
			adopt_process(state, task, root);
	}
	for (size_t i = 0; i < target->tids.count; i++) {
		task = tasks_find(&state->tasks, target->tids.all[i]);
		if (task && !task_has_exited(task))
			adopt(state, task, task->public.tid, false);
	}
}

void members_consider_all(struct state *state, bool first)
{
	if (first && (state->target.pids.count || state->target.tids.count))
		adopt_ids(state);
	for (struct task *task = state->tasks.by_tid; task; task = task->hh.next)
		members_consider_name(state, task);
}

int members_restore(struct state *state, const struct record *record)
{
	const struct record_member *body = record->body;
	struct task *task = tasks_find(&state->tasks, body->tid);

	if (task && !task_has_exited(task) && !task->public.root)
		tasks_set_root(&state->tasks, task, body->root, target_inherits(&state->target));
	/* The exec may be among what was lost. */
	state->command_ran |= body->root == state->target.command_pid;
	return 0;
}
