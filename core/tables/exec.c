// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a task runs, and under which name. A second thread that calls exec takes
 * the leader's id, and its own id gets no EXIT.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lifecycle.h"
#include "members.h"
#include "util.h"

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
	while (!task_is_only_thread(process->threads))
		lifecycle_end_lost(state,
				   process->threads == leader ? leader->next : process->threads);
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

	lifecycle_emit(state, &event, leader, false);
	free(process->args);
	process->args = NULL;
	process->args_size = process->old_tid = 0;
	process->args_cut = false;
}

int exec_comm(struct state *state, const struct record *record)
{
	const struct body_comm *body = record->body;
	bool exec = record->header->misc & PERF_RECORD_MISC_COMM_EXEC && !record->scanned;
	char old_comm[SBMON_COMM_SIZE];
	struct sbmon_event event = { .kind = SBMON_COMM, .old_comm = old_comm };
	struct task *task;

	if (body->pid <= 0 || body->tid <= 0)
		return 0;
	task = lifecycle_get(state, body->pid, exec ? body->pid : body->tid);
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
		lifecycle_emit(state, &event, task, false);
	else if (record->scanned && !state->scanning && !task->announced)
		lifecycle_emit_fork(state, task, SBMON_SCANNED);
	return 0;
}

int exec_args(struct state *state, const struct record *record)
{
	const struct record_args *body = record->body;
	struct task *task = tasks_find(&state->tasks, record->pid);
	size_t size = record->size - sizeof(*body);
	char *args;

	if (!task)
		return 0;
	args = malloc(size + 1);
	if (!args)
		return fail_no_memory();
	memcpy(args, body->args, size);
	if (size && args[size - 1])
		args[size++] = '\0';

	free(task->process.args);
	task->process.args = args;
	task->process.args_size = size;
	task->process.args_cut = body->cut;
	return 0;
}

/* The new image runs, so an EXIT since the exec's COMM was false. */
static void exec_succeeded(struct process *process)
{
	process->execing = process->ending = false;
}

int exec_done(struct state *state, const struct record *record)
{
	const char *path = record_string(record, 0);
	struct task *leader;

	if (!path)
		return record_malformed(record);
	if (record->pid <= 0)
		return 0;
	leader = lifecycle_get_leader(state, record->pid);
	if (!leader)
		return fail_no_memory();
	exec_succeeded(&leader->process);
	emit_exec(state, leader, path);
	return 0;
}

int exec_mmap(struct state *state, const struct record *record)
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
