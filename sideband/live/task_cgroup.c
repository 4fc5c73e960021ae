// SPDX-License-Identifier: GPL-2.0-only
/* Asks /proc which cgroup a thread is in. */
#include <limits.h>
#include <stdio.h>

#include "live.h"
#include "proc.h"

/* Far less than it takes for ids to be reused. */
#define NO_REUSE_NS NSEC_PER_MSEC

/* Empty if the cgroup is outside our namespace, and NULL if the thread has gone. */
static const char *read_cgroup(const struct live *live, int32_t tid, char *text, size_t size)
{
	const char *path;
	char name[32];

	snprintf(name, sizeof(name), "%d/cgroup", tid);
	read_text_at(live->proc_fd, name, text, size);
	path = hierarchy_find_path(&live->hierarchy, text);
	return path && path_beneath(path, "/..") ? "" : path;
}

void scan_task_cgroup(const struct live *live, struct scan *scan, const struct sample_id *task)
{
	char text[4 * PATH_MAX];
	const char *path = read_cgroup(live, task->tid, text, sizeof(text));

	if (path)
		emit_record(&scan->queue, task, RECORD_TASK_CGROUP, path, strlen(path) + 1);
}

/* Whether what /proc has just told of this id was true of the thread that had it then. */
static bool is_trusted(const struct live *live, const struct sample_id *task)
{
	struct proc_thread thread;

	if (!live->hierarchy.id && clocks_now(&live->clocks) - task->time < NO_REUSE_NS)
		return true;
	if (proc_read_thread(live->proc_fd, task->pid, task->tid, &thread) ||
	    clocks_from_boot(&live->clocks, thread.start_time) > task->time)
		return false;
	/* Version 1 shows every exiting thread in the root. */
	return !thread.exiting || !live->hierarchy.id;
}

/* Some systems tell of a new cgroup only through BPF, which may not be loaded. */
static bool make_known(struct live *live, const char *path, uint64_t time)
{
	struct sample_id found = { .time = time, .cpu = CPU_SCANNED };
	uint64_t id;

	if (cgroups_find_path(&live->state->cgroups, path))
		return true;
	id = hierarchy_find_id(&live->hierarchy, path);
	if (id)
		emit_kernel_record(&live->queue, &found, PERF_RECORD_CGROUP, 0, &id, sizeof(id),
				   path);
	return id;
}

void live_emit_task_cgroup(struct sbmon *mon, const struct sample_id *sample_id)
{
	struct live *live = live_of(mon);
	char text[4 * PATH_MAX];
	const char *path = read_cgroup(live, sample_id->tid, text, sizeof(text));

	if (!path || !*path || !is_trusted(live, sample_id) ||
	    !make_known(live, path, sample_id->time))
		path = "";
	emit_record(&live->queue, sample_id, RECORD_TASK_CGROUP, path, strlen(path) + 1);
}
