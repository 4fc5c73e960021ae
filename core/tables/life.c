// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's records are not quite a life story. A set-uid exec writes an
 * EXIT for a task that lives on. A second thread that calls exec takes the
 * leader's number, and its own never exits. The status comes from a note,
 * before the last EXIT on some kernels and after it on others.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "life.h"
#include "members.h"
#include "util.h"

static void emit(struct state *state, struct sbmon_event *event, const struct task *task,
		 bool concerns_member)
{
	event->task = &task->public;
	event->flags |= members_flag(state, concerns_member || members_has(task));
	if (!state->seeding)
		state_emit(state, event);
}

static void announce(struct state *state, struct task *task, uint32_t flags)
{
	struct sbmon_event event = { .kind = SBMON_FORK, .flags = flags };

	task->announced = !state->seeding;
	emit(state, &event, task, false);
}

static bool is_only_thread(const struct task *task)
{
	return task->prev == task;
}

static void end_thread(struct state *state, struct task *task, bool last, uint32_t flags)
{
	struct process *process = &task->leader->process;
	struct sbmon_exit exit = { .last = last, .status = last ? process->status : -1 };
	struct sbmon_event event = { .kind = SBMON_EXIT, .flags = flags, .exit = &exit };

	process->ending = false;
	if (task->announced || !(flags & SBMON_SCANNED))
		emit(state, &event, task, false);
	tasks_remove(&state->tasks, task);
}

/* For a thread that is known to be gone, though its records have not said so. */
static void end_unseen(struct state *state, struct task *task)
{
	end_thread(state, task, is_only_thread(task),
		   task->leader->process.ending ? 0 : SBMON_SCANNED);
}

/* The number has gone to another task. */
static void evict(struct state *state, struct task *task)
{
	struct process *process = &task->process;

	while (task == task->leader && !is_only_thread(process->threads))
		end_unseen(state, process->threads->prev);
	end_unseen(state, task == task->leader ? process->threads : task);
}

static struct task *add(struct state *state, struct task *leader, int32_t tid)
{
	struct task *task = tasks_add(&state->tasks, leader, tid);

	if (task)
		task->scan = state->scan;
	return task;
}

static struct task *get_leader(struct state *state, int32_t pid)
{
	struct task *leader = tasks_find(&state->tasks, pid);

	if (leader && leader == leader->leader)
		return leader;
	if (leader)
		evict(state, leader);
	return add(state, NULL, pid);
}

/* Adds a thread whose number is free. */
static struct task *add_thread(struct state *state, int32_t pid, int32_t tid)
{
	struct task *leader, *task;

	if (pid == tid)
		return add(state, NULL, tid);
	leader = get_leader(state, pid);
	task = leader ? add(state, leader, tid) : NULL;
	/* The thread that seemed to be the last was not. */
	if (task && leader->process.ending)
		end_thread(state, leader->process.threads, false, 0);
	return task;
}

/* Finds the thread, or adds it if its birth went unseen. It may be a leader that has exited. */
static struct task *get(struct state *state, int32_t pid, int32_t tid)
{
	struct task *task = tasks_find(&state->tasks, tid);

	if (task && task->public.pid == pid)
		return task;
	if (task)
		evict(state, task);
	return add_thread(state, pid, tid);
}

static int scanned_fork(struct state *state, const struct body_task *body)
{
	struct task *task = tasks_find(&state->tasks, body->pid);
	bool had_leader = task && task == task->leader;

	task = get(state, body->pid, body->tid);
	if (!task)
		return fail_no_memory();
	/* A scan lists the leader first, so one that it left out has exited. */
	if (state->scanning && !had_leader && task != task->leader)
		tasks_remove(&state->tasks, task->leader);
	if (task_has_exited(task))
		tasks_revive(task);
	task->scan = state->scan;
	/* The thread is not exiting, so any sign of an end was of an earlier owner of the number.
	 */
	task->leader->process.ending = false;
	task->leader->process.status = -1;
	if (!task->public.start_ns) {
		task->public.ppid = body->ppid;
		task->public.ptid = body->ptid;
	}
	return 0;
}

int life_fork(struct state *state, const struct record *record)
{
	const struct body_task *body = record->body;
	struct task *task, *parent;

	/* Tasks outside our pid namespace all have the number 0. */
	if (body->pid <= 0 || body->tid <= 0)
		return 0;
	if (state->tasks.early_pid == body->pid)
		state->tasks.early_pid = 0;
	if (record->scanned)
		return scanned_fork(state, body);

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
	announce(state, task, 0);
	return 0;
}

/* Leaves the process with one thread, which is its leader and stands for the caller of exec. */
static void take_over(struct state *state, struct task *leader)
{
	struct process *process = &leader->process;
	struct task *caller = process->threads;

	process->ending = false;
	process->old_tid = caller->public.tid;
	if (caller != leader) {
		tasks_revive(leader);
		tasks_set_root(&state->tasks, leader, caller->public.root, caller->inherits);
		cgroup_assign(&leader->public.cgroup, caller->public.cgroup);
		leader->scan = state->scan;
		tasks_remove(&state->tasks, caller);
	}
	while (!is_only_thread(process->threads))
		end_unseen(state, process->threads == leader ? leader->next : process->threads);
}

static void emit_exec(struct state *state, struct task *leader, const char *path)
{
	struct process *process = &leader->process;
	struct sbmon_exec exec = { .path = path,
				   .args = process->args,
				   .args_size = process->args_size,
				   .args_cut = process->args_cut,
				   .old_tid = process->old_tid ?: leader->public.pid };
	struct sbmon_event event = { .kind = SBMON_EXEC, .exec = &exec };

	emit(state, &event, leader, false);
	free(process->args);
	process->args = NULL;
	process->args_size = process->old_tid = 0;
	process->args_cut = false;
}

int life_comm(struct state *state, const struct record *record)
{
	const struct body_comm *body = record->body;
	bool exec = record->header->misc & PERF_RECORD_MISC_COMM_EXEC && !record->scanned;
	char old_comm[SBMON_COMM_SIZE];
	struct sbmon_event event = { .kind = SBMON_COMM, .old_comm = old_comm };
	struct task *task;

	if (body->pid <= 0 || body->tid <= 0)
		return 0;
	task = get(state, body->pid, exec ? body->pid : body->tid);
	if (!task)
		return fail_no_memory();
	memcpy(old_comm, task->public.comm, sizeof(old_comm));
	copy_comm(task->public.comm, body->comm, record->size - sizeof(*body));

	if (exec) {
		take_over(state, task);
		task->process.execs++;
		task->process.execing = record->evsel->attr.mmap;
		members_consider_exec(state, task);
	}
	members_consider_name(state, task);

	if (exec && !state->lifecycle)
		emit_exec(state, task, NULL);
	else if (!exec && !record->scanned)
		emit(state, &event, task, false);
	else if (record->scanned && !state->scanning && !task->announced)
		announce(state, task, SBMON_SCANNED);
	return 0;
}

int life_args(struct state *state, const struct record *record)
{
	const struct note_args *note = record->body;
	struct task *task = tasks_find(&state->tasks, record->pid);
	size_t size = record->size - sizeof(*note);
	char *args;

	if (!task)
		return 0;
	args = malloc(size + 1);
	if (!args)
		return fail_no_memory();
	memcpy(args, note->args, size);
	if (size && args[size - 1])
		args[size++] = '\0';

	free(task->process.args);
	task->process.args = args;
	task->process.args_size = size;
	task->process.args_cut = note->cut;
	return 0;
}

/* The new image runs, so an EXIT since the exec's COMM was false. */
static void exec_succeeded(struct process *process)
{
	process->execing = process->ending = false;
}

int life_exec(struct state *state, const struct record *record)
{
	const char *path = record_string(record, 0);
	struct task *leader;

	if (!path)
		return record_malformed(record);
	if (record->pid <= 0)
		return 0;
	leader = get_leader(state, record->pid);
	if (!leader)
		return fail_no_memory();
	exec_succeeded(&leader->process);
	emit_exec(state, leader, path);
	return 0;
}

int life_mmap(struct state *state, const struct record *record)
{
	struct sbmon_mmap mmap;
	struct sbmon_event event = { .kind = SBMON_MMAP, .mmap = &mmap };
	int error = record_decode_mmap(record, &mmap);
	struct task *task;

	if (error)
		return error;
	task = tasks_find(&state->tasks, ((const struct body_mmap *)record->body)->tid);
	if (task && task->process.execing)
		exec_succeeded(&task->process);

	/* A mapping serves on every CPU. */
	if (mmap.pid >= 0 && !members_has(task) && !target_is_all(&state->target))
		event.flags |= SBMON_UNTARGETED;
	if (record->scanned)
		event.flags |= SBMON_SCANNED;
	event.task = task ? &task->public : NULL;
	state_emit(state, &event);
	return 0;
}

int life_exit(struct state *state, const struct record *record)
{
	const struct body_task *body = record->body;
	struct process *process;
	struct task *task;

	if (body->pid <= 0 || body->tid <= 0)
		return 0;
	task = get(state, body->pid, body->tid);
	if (!task)
		return fail_no_memory();
	if (task_has_exited(task))
		return 0;

	process = &task->leader->process;
	if (!is_only_thread(task)) {
		end_thread(state, task, false, 0);
		return 0;
	}
	if (state->tasks.early_pid == body->pid) {
		process->status = state->tasks.early_status;
		state->tasks.early_pid = 0;
	}
	/* Without a note to wait for, a second EXIT is the proof. */
	if (process->status >= 0 || (!state->lifecycle && (!process->execing || process->ending)))
		end_thread(state, task, true, 0);
	else
		process->ending = true;
	return 0;
}

int life_status(struct state *state, const struct record *record)
{
	const struct note_status *note = record->body;
	struct task *leader = tasks_find(&state->tasks, record->pid);

	if (!leader || leader != leader->leader) {
		state->tasks.early_pid = record->pid;
		state->tasks.early_status = note->status & 0xffff;
		return 0;
	}
	leader->process.status = note->status & 0xffff;
	if (leader->process.ending)
		end_thread(state, leader->process.threads, true, 0);
	return 0;
}

int life_move(struct state *state, const struct record *record)
{
	const struct note_cgroup_move *note = record->body;
	struct sbmon_event event = { .kind = SBMON_CGROUP_MOVE };
	const struct sbmon_cgroup *from = NULL;
	struct task *task, *thread;
	struct cgroup *cgroup;

	if (note->pid <= 0 || note->tid <= 0)
		return 0;
	cgroup = cgroups_get(state, note->id);
	task = cgroup ? get(state, note->pid, note->tid) : NULL;
	if (!task)
		return fail_no_memory();

	cgroup_assign(&from, task->public.cgroup);
	cgroup_assign(&task->public.cgroup, &cgroup->public);
	if (note->flags & NOTE_MOVE_PROCESS)
		DL_FOREACH(task->leader->process.threads, thread)
			cgroup_assign(&thread->public.cgroup, &cgroup->public);

	event.cgroup = &cgroup->public;
	event.old_cgroup = from;
	emit(state, &event, task,
	     (from && from->targeted) || members_has(task->leader->process.threads));
	cgroup_assign(&from, NULL);
	return 0;
}

int life_placement(struct state *state, const struct record *record)
{
	const char *path = record_string(record, 0);
	struct task *task = tasks_find(&state->tasks, record->tid);
	struct cgroup *cgroup;

	if (!path)
		return record_malformed(record);
	cgroup = cgroups_find_path(&state->cgroups, path);
	if (task && cgroup)
		cgroup_assign(&task->public.cgroup, &cgroup->public);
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
			end_unseen(state, thread);
	return next;
}

void life_sweep(struct state *state)
{
	/* A leader enters the table before its threads, and leaves after them. */
	for (struct task *leader = state->tasks.by_tid; leader;)
		leader = sweep_process(state, leader);
}

void life_announce(struct state *state)
{
	for (struct task *task = state->tasks.by_tid; task; task = task->hh.next)
		if (!task->announced && !task_has_exited(task))
			announce(state, task, SBMON_SCANNED);
}
