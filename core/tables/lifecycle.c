// SPDX-License-Identifier: GPL-2.0-only
/*
 * Forks and exits. The kernel's records can mislead: a set-uid exec writes an
 * EXIT for a task that lives on. The status comes from RECORD_STATUS, before the last
 * EXIT on some kernels and after it on others.
 */
#include <errno.h>
#include <string.h>
#include <utlist.h>

#include "lifecycle.h"
#include "members.h"
#include "util.h"

/* /proc rounds a start time down to this. */
#define START_TICK_NS (10 * NSEC_PER_MSEC)

void lifecycle_emit(struct state *state, struct sbmon_event *event, const struct task *task,
		    bool concerns_member)
{
	if (state->seeding || !state_wants(state, event->kind))
		return;
	event->task = &task->public;
	event->flags |= members_flag(state, concerns_member || members_has(task));
	state_emit(state, event);
}

void lifecycle_emit_fork(struct state *state, struct task *task, uint32_t flags)
{
	struct sbmon_event event = { .kind = SBMON_FORK, .flags = flags };

	task->announced = !state->seeding;
	lifecycle_emit(state, &event, task, false);
}

static void end_thread(struct state *state, struct task *task, bool last, uint32_t flags)
{
	struct process *process = &task->leader->process;
	struct sbmon_exit exit = { .last = last, .status = last ? process->status : -1 };
	struct sbmon_event event = { .kind = SBMON_EXIT, .flags = flags, .exit = &exit };

	process->ending = false;
	if (task->announced || !(flags & SBMON_SCANNED))
		lifecycle_emit(state, &event, task, false);
	tasks_remove(&state->tasks, task);
}

void lifecycle_end_lost(struct state *state, struct task *task)
{
	end_thread(state, task, task_is_only_thread(task),
		   task->leader->process.ending ? 0 : SBMON_SCANNED);
}

/* Another task has reused the id. */
static void evict(struct state *state, struct task *task)
{
	struct process *process = &task->process;

	while (task == task->leader && !task_is_only_thread(process->threads))
		lifecycle_end_lost(state, process->threads->prev);
	lifecycle_end_lost(state, task == task->leader ? process->threads : task);
}

static struct task *add(struct state *state, struct task *leader, int32_t tid)
{
	struct task *task = tasks_add(&state->tasks, leader, tid);

	if (!task)
		return NULL;
	task->scan = state->scan;
	task->started_by = state->now;
	return task;
}

struct task *lifecycle_get_leader(struct state *state, int32_t pid)
{
	struct task *leader = tasks_find(&state->tasks, pid);

	if (leader && leader == leader->leader)
		return leader;
	if (leader)
		evict(state, leader);
	return add(state, NULL, pid);
}

/* Adds a thread whose id is free. */
static struct task *add_thread(struct state *state, int32_t pid, int32_t tid)
{
	struct task *leader, *task;

	if (pid == tid)
		return add(state, NULL, tid);
	leader = lifecycle_get_leader(state, pid);
	task = leader ? add(state, leader, tid) : NULL;
	/* The thread that seemed to be the last was not. */
	if (task && leader->process.ending)
		end_thread(state, leader->process.threads, false, 0);
	return task;
}

struct task *lifecycle_get(struct state *state, int32_t pid, int32_t tid)
{
	struct task *task = tasks_find(&state->tasks, tid);

	if (task && task->public.pid == pid)
		return task;
	if (task)
		evict(state, task);
	return add_thread(state, pid, tid);
}

/* As early as the task can have started; 0 if the record does not tell. */
static uint64_t scanned_start(const struct record *record)
{
	const struct body_task *body = record->body;

	return record->size >= sizeof(*body) && body->time != record->time ? body->time : 0;
}

static int scanned_fork(struct state *state, const struct record *record)
{
	const struct body_task *body = record->body;
	struct task *task = tasks_find(&state->tasks, body->tid);
	uint64_t start = scanned_start(record);
	bool known, had_leader;

	/* A loss hid the id's reuse. One during the scan has its records still to come. */
	if (task && start > task->started_by && start < record->time)
		evict(state, task);
	known = tasks_find(&state->tasks, body->tid);
	task = tasks_find(&state->tasks, body->pid);
	had_leader = task && task == task->leader;

	task = lifecycle_get(state, body->pid, body->tid);
	if (!task)
		return fail_no_memory();
	if (!known && start > task->started_by)
		task->started_by = start + START_TICK_NS;
	/* A scan lists the leader first, so one that it left out has exited. */
	if (state->scanning && !had_leader && task != task->leader)
		tasks_remove(&state->tasks, task->leader);
	if (task_has_exited(task))
		tasks_revive(task);
	task->scan = state->scan;
	/* The thread is not exiting, so a sign of an end was of an earlier task with the id. */
	task->leader->process.ending = false;
	task->leader->process.status = -1;
	if (!task->public.start_ns) {
		task->public.ppid = body->ppid;
		task->public.ptid = body->ptid;
	}
	return 0;
}

int lifecycle_fork(struct state *state, const struct record *record)
{
	const struct body_task *body = record->body;
	struct task *task, *parent;

	/* Tasks outside our pid namespace all have the id 0. */
	if (body->pid <= 0 || body->tid <= 0)
		return 0;
	if (state->tasks.early_pid == body->pid)
		state->tasks.early_pid = 0;
	if (record->scanned)
		return scanned_fork(state, record);

	task = tasks_find(&state->tasks, body->tid);
	if (task)
		evict(state, task);
	task = add_thread(state, body->pid, body->tid);
	if (!task)
		return fail_no_memory();

	task->public.ppid = body->ppid;
	task->public.ptid = body->ptid;
	task->public.start_ns = state->now;
	parent = tasks_find(&state->tasks, body->ptid);
	if (parent && parent != task) {
		memcpy(task->public.comm, parent->public.comm, SBMON_COMM_SIZE);
		cgroup_assign(&task->public.cgroup, parent->public.cgroup);
	}
	members_inherit(state, task, parent);
	lifecycle_emit_fork(state, task, 0);
	return 0;
}

int lifecycle_exit(struct state *state, const struct record *record)
{
	const struct body_task *body = record->body;
	struct process *process;
	struct task *task;

	if (body->pid <= 0 || body->tid <= 0)
		return 0;
	task = lifecycle_get(state, body->pid, body->tid);
	if (!task)
		return fail_no_memory();
	if (task_has_exited(task))
		return 0;

	process = &task->leader->process;
	if (!task_is_only_thread(task)) {
		end_thread(state, task, false, 0);
		return 0;
	}
	if (state->tasks.early_pid == body->pid) {
		process->status = state->tasks.early_status;
		state->tasks.early_pid = 0;
	}
	/* Without a RECORD_STATUS to wait for, a second EXIT is the proof. */
	if (process->status >= 0 || (!state->lifecycle && (!process->execing || process->ending)))
		end_thread(state, task, true, 0);
	else
		process->ending = true;
	return 0;
}

int lifecycle_status(struct state *state, const struct record *record)
{
	const struct record_status *body = record->body;
	struct task *leader = tasks_find(&state->tasks, record->pid);

	if (!leader || leader != leader->leader) {
		state->tasks.early_pid = record->pid;
		state->tasks.early_status = body->status & 0xffff;
		return 0;
	}
	leader->process.status = body->status & 0xffff;
	if (leader->process.ending)
		end_thread(state, leader->process.threads, true, 0);
	return 0;
}

/* Ends the process's threads that the scan missed. Returns the next leader, which stays valid. */
static struct task *sweep_process(struct state *state, struct task *leader)
{
	struct task *next = leader->hh.next, *thread, *following;

	while (next && next != next->leader)
		next = next->hh.next;
	DL_FOREACH_SAFE(leader->process.threads, thread, following)
		if (thread->scan != state->scan)
			lifecycle_end_lost(state, thread);
	return next;
}

void lifecycle_sweep(struct state *state)
{
	/* A leader enters the table before its threads, and leaves after them. */
	for (struct task *leader = state->tasks.by_tid; leader;)
		leader = sweep_process(state, leader);
}

void lifecycle_announce(struct state *state)
{
	for (struct task *task = state->tasks.by_tid; task; task = task->hh.next)
		if (!task->announced && !task_has_exited(task))
			lifecycle_emit_fork(state, task, SBMON_SCANNED);
}
