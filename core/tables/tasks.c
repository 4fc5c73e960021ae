// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <utlist.h>

#include "cgroups.h"
#include "tasks.h"

/* uthash lets a chain grow to ten, and each fork would walk one, through tasks that are cold. */
#undef HASH_INITIAL_NUM_BUCKETS
#undef HASH_INITIAL_NUM_BUCKETS_LOG2
#define HASH_INITIAL_NUM_BUCKETS_LOG2 12U
#define HASH_INITIAL_NUM_BUCKETS (1U << HASH_INITIAL_NUM_BUCKETS_LOG2)

struct task *tasks_add(struct tasks *tasks, struct task *leader, int32_t tid)
{
	struct task *task = malloc(sizeof(*task));

	if (!task)
		return NULL;
	/* Field by field: clearing it whole takes a string instruction, and half the time. */
	task->public = (struct sbmon_task){ .pid = leader ? leader->public.pid : tid, .tid = tid };
	task->process = (struct process){ .status = -1 };
	task->leader = leader ?: task;
	task->started_by = task->scan = 0;
	task->announced = task->inherits = false;

	HASH_ADD_KEYPTR_BYHASHVALUE(hh, tasks->by_tid, &task->public.tid, sizeof(tid),
				    hash_tid(tid), task);
	if (!hash_added(task)) {
		free(task);
		return NULL;
	}
	DL_APPEND(task->leader->process.threads, task);
	return task;
}

static void task_free(struct task *task)
{
	cgroup_assign(&task->public.cgroup, NULL);
	free(task->process.args);
	free(task);
}

static void drop(struct tasks *tasks, struct task *task)
{
	hash_remove(tasks->by_tid, task);
	task_free(task);
}

void tasks_remove(struct tasks *tasks, struct task *task)
{
	struct task *leader = task->leader;

	tasks_set_root(tasks, task, 0, false);
	DL_DELETE(leader->process.threads, task);
	task->prev = NULL;
	if (task != leader)
		drop(tasks, task);
	if (!leader->process.threads)
		drop(tasks, leader);
}

void tasks_revive(struct task *leader)
{
	DL_PREPEND(leader->process.threads, leader);
}

void tasks_set_root(struct tasks *tasks, struct task *task, int32_t root, bool inherits)
{
	tasks->nr_members += !!root - !!task->public.root;
	task->public.root = root;
	task->inherits = inherits;
}

void tasks_release(struct tasks *tasks)
{
	hash_destroy(tasks->by_tid, task_free);
}
