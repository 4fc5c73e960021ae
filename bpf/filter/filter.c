// SPDX-License-Identifier: GPL-2.0-only
/* The consumer that keeps the kernel's filter maps equal to the target in the tables. */
#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>

#include "filter.h"
#include "matcher.h"
#include "shared.h"
#include "util.h"

#define TASKS_PREFIX "sbmon_filter_task_"
#define CGROUPS_PREFIX "sbmon_filter_cgroup_"
#define FOLLOWED                                                                             \
	(SBMON_ADOPT | SBMON_FORK | SBMON_EXEC | SBMON_CGROUP_CREATE | SBMON_CGROUP_REMOVE | \
	 SBMON_READY | SBMON_LOST | SBMON_IDLE | SBMON_SCANNED | SBMON_UNTARGETED)

struct filter {
	struct sbmon *mon;
	struct sbmon_bpf *skeleton; /* NULL if the kernel has no filter */
	struct matcher matcher;
	int32_t wanted[FILTER_MAX_WANTED];
	size_t nr_wanted;
	/* Before this time, a member may have forked while the kernel did not know it yet. */
	uint64_t behind_until;
	bool found_any;
	uint64_t scan_time, repaired_at;
};

static int on_found(const void *item, void *context)
{
	const struct filter_found *found = item;
	struct record_member body = { .tid = found->tid, .root = found->root };
	struct filter *filter = context;
	struct sample_id sample_id = { .time = filter->scan_time, .cpu = CPU_SCANNED };

	filter->found_any |= found->root != 0;
	if (filter->scan_time && found->root)
		emit_record(live_queue(filter->mon), &sample_id, RECORD_MEMBER, &body,
			    sizeof(body));
	return 0;
}

static int walk(struct filter *filter)
{
	return iterator_run(filter->skeleton->progs.sbmon_filter_task_walk,
			    sizeof(struct filter_found), on_found, filter);
}

/* One walk over all tasks serves a whole batch. */
static int adopt_wanted(struct filter *filter)
{
	int error;

	if (!filter->nr_wanted)
		return 0;
	filter->found_any = false;
	error = walk(filter);
	if (filter->found_any)
		filter->behind_until = live_now(filter->mon);
	while (filter->nr_wanted)
		bpf_map_delete_elem(bpf_map__fd(filter->skeleton->maps.sbmon_filter_task_wanted),
				    &filter->wanted[--filter->nr_wanted]);
	return error;
}

static int want(struct filter *filter, int32_t tid, const struct filter_wanted *wanted)
{
	int error = filter->nr_wanted == FILTER_MAX_WANTED ? adopt_wanted(filter) : 0;

	if (bpf_map_update_elem(bpf_map__fd(filter->skeleton->maps.sbmon_filter_task_wanted), &tid,
				wanted, BPF_ANY))
		queue_count_loss(live_queue(filter->mon), SBMON_LOSS_TASKS, 1);
	else
		filter->wanted[filter->nr_wanted++] = tid;
	return error;
}

static int want_member(struct filter *filter, const struct task *task, uint64_t time)
{
	struct filter_wanted wanted = {
		.member = { task->public.root, filter_flags(task->inherits) },
		.started_by = time,
	};

	return task->public.root ? want(filter, task->public.tid, &wanted) : 0;
}

static int want_task(struct filter *filter, const struct sbmon_event *event)
{
	bool behind = filter->nr_wanted || event->time_ns <= filter->behind_until;

	/* The command was put there before it ran, and the kernel has followed it since. */
	if (event->kind == SBMON_ADOPT ?
		    event->task->root == filter->mon->state.target.command_pid :
		    !behind)
		return 0;
	return want_member(filter, task_of(event->task), event->time_ns);
}

/* Now and then the kernel has no storage for a new member, and so misses its descendants too. */
static int want_all(struct filter *filter, uint64_t time)
{
	int error = 0;

	if (time < filter->repaired_at + NSEC_PER_SEC)
		return 0;
	filter->repaired_at = time;
	for (struct task *task = filter->mon->state.tasks.by_tid; !error && task;
	     task = task->hh.next)
		error = want_member(filter, task, time);
	return error;
}

static void update_cgroup(struct filter *filter, const struct sbmon_event *event)
{
	int map = bpf_map__fd(filter->skeleton->maps.sbmon_cgroups);
	const struct sbmon_cgroup *cgroup = event->cgroup;
	uint8_t present = 1;

	if (event->kind == SBMON_CGROUP_CREATE) {
		matcher_add_cgroup(&filter->matcher, cgroup);
	} else if (event->kind == SBMON_CGROUP_REMOVE) {
		matcher_remove_cgroup(&filter->matcher, cgroup);
		if (cgroup->targeted)
			bpf_map_delete_elem(map, &cgroup->id);
	} else if (bpf_map_update_elem(map, &cgroup->id, &present, BPF_ANY)) {
		queue_count_loss(live_queue(filter->mon), SBMON_LOSS_CGROUPS, 1);
	}
}

static int on_event(const struct sbmon_event *event, void *context)
{
	const struct sbmon_cgroup *each = NULL;
	struct filter *filter = context;

	if (!filter->skeleton)
		return 0;
	if (event->kind == SBMON_IDLE)
		return adopt_wanted(filter);
	if (event->kind == SBMON_LOST)
		return event->lost->cause == SBMON_LOSS_TASKS ? want_all(filter, event->time_ns) :
								0;
	if (event->task)
		return want_task(filter, event);
	if (event->kind != SBMON_READY)
		update_cgroup(filter, event);
	else
		while ((each = sbmon_next_cgroup(filter->mon, each)))
			matcher_add_cgroup(&filter->matcher, each);
	return 0;
}

static int plan(struct sbmon *mon, void *self, struct plan *plan)
{
	struct consumer consumer = {
		.rank = RANK_FILTER, .mask = FOLLOWED, .callback = on_event, .context = self
	};
	const struct target *target = &mon->state.target;
	struct filter *filter = self;
	int error = 0;

	if (target_is_all(target))
		return 0;
	if (target_has_tasks(target))
		error = object_use(mon, TASKS_PREFIX, &filter->skeleton);
	if (!error && target->cgroups.count)
		error = object_use(mon, CGROUPS_PREFIX, &filter->skeleton);
	error = error ?: matcher_plan(&filter->matcher, mon, plan);
	if (error)
		return error;

	filter->skeleton->rodata->filter_by_task = target_has_tasks(target);
	filter->skeleton->rodata->filter_by_cgroup = target->cgroups.count;
	filter->skeleton->rodata->filter_by_name = target->comm.count;
	/* A cgroup's members cannot be followed without its moves. */
	if (target->cgroups.count) {
		bpf_map__set_max_entries(filter->skeleton->maps.sbmon_cgroups, FILTER_MAX_CGROUPS);
		plan->needs |= NEED_LIFECYCLE | NEED_BPF;
	}
	if (plan->needs & NEED_MEMBERS)
		plan->needs |= NEED_LIFECYCLE;
	return dispatch_add(&mon->state.dispatch, &consumer);
}

static int start(struct sbmon *mon, void *self)
{
	const struct target *target = &mon->state.target;
	struct filter_wanted command = { .member = { target->command_pid, FILTER_AWAITS_EXEC },
					 .started_by = UINT64_MAX };
	struct filter *filter = self;
	int error;

	/* Then the tables are the only filter. */
	if (*live_plan(mon)->without_bpf)
		filter->skeleton = NULL;
	if (!filter->skeleton)
		return 0;
	error = object_attach(mon, TASKS_PREFIX) ?: object_attach(mon, CGROUPS_PREFIX);
	error = error ?: matcher_start(&filter->matcher, mon);
	if (error || !target->command_pid)
		return error;
	command.member.flags |= filter_flags(target_inherits(target));
	return want(filter, target->command_pid, &command) ?: adopt_wanted(filter);
}

/* After a loss, only the kernel knows whose descendant a task is. */
static int list_members(struct filter *filter)
{
	const struct state *state = &filter->mon->state;
	int error;

	if (!filter->skeleton || !state->scan || !target_has_tasks(&state->target))
		return 0;
	filter->scan_time = live_scan_time(filter->mon);
	filter->skeleton->bss->filter_list_all = true;
	error = walk(filter);
	filter->skeleton->bss->filter_list_all = false;
	filter->scan_time = 0;
	if (!is_shortage(error))
		return error;
	live_rescan(filter->mon);
	return 0;
}

static int poll(struct sbmon *mon, void *self, enum poll_reason reason)
{
	return reason == POLL_SCAN ? list_members(self) : 0;
}

static void release(void *self)
{
	matcher_release(&((struct filter *)self)->matcher);
}

static const struct producer_ops ops = {
	.plan = plan,
	.start = start,
	.poll = poll,
	.release = release,
};

int filter_add(struct sbmon *mon)
{
	struct filter *filter = calloc(1, sizeof(*filter));

	if (!filter)
		return fail_no_memory();
	filter->mon = mon;
	return producer_add(mon, &ops, filter);
}
