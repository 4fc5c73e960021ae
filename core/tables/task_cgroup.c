// SPDX-License-Identifier: GPL-2.0-only
/* Which cgroup a task is in. */
#include <errno.h>
#include <utlist.h>

#include "lifecycle.h"
#include "members.h"
#include "util.h"

int task_cgroup_move(struct state *state, const struct record *record)
{
	const struct record_cgroup_move *body = record->body;
	struct sbmon_event event = { .kind = SBMON_CGROUP_MOVE };
	const struct sbmon_cgroup *from = NULL;
	struct task *task, *thread;
	struct cgroup *cgroup;

	if (body->pid <= 0 || body->tid <= 0)
		return 0;
	cgroup = cgroups_get(state, body->id);
	task = cgroup ? lifecycle_get(state, body->pid, body->tid) : NULL;
	if (!task)
		return fail_no_memory();

	cgroup_assign(&from, task->public.cgroup);
	cgroup_assign(&task->public.cgroup, &cgroup->public);
	if (body->flags & MOVE_PROCESS)
		DL_FOREACH(task->leader->process.threads, thread)
			cgroup_assign(&thread->public.cgroup, &cgroup->public);

	event.cgroup = &cgroup->public;
	event.old_cgroup = from;
	lifecycle_emit(state, &event, task,
		       (from && from->targeted) || members_has(task->leader->process.threads));
	cgroup_assign(&from, NULL);
	return 0;
}

int task_cgroup_set(struct state *state, const struct record *record)
{
	const char *path = record_string(record, 0);
	struct task *task = tasks_find(&state->tasks, record->tid);
	struct cgroup *cgroup;

	if (!path)
		return record_malformed(record);
	cgroup = cgroups_find_path(&state->cgroups, path);
	if (task && (cgroup || !*path))
		cgroup_assign(&task->public.cgroup, cgroup ? &cgroup->public : NULL);
	return 0;
}
