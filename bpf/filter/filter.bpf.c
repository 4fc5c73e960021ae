// SPDX-License-Identifier: GPL-2.0-only
/* A child runs before its FORK record is read, so the kernel has to do the inheriting. */
#include "member.bpf.h"

bool filter_list_all;

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, FILTER_MAX_WANTED);
	__type(key, __s32);
	__type(value, struct filter_wanted);
} sbmon_filter_task_wanted SEC(".maps");

SEC("tp_btf/task_newtask")
int BPF_PROG(sbmon_filter_task_fork, struct task_struct *child)
{
	struct filter_member *parent = find(bpf_get_current_task_btf());

	if (parent && parent->flags == FILTER_INHERITS)
		admit(child, *parent);
	return 0;
}

SEC("tp_btf/sched_process_exec")
int BPF_PROG(sbmon_filter_task_exec, struct task_struct *task)
{
	struct filter_member *member = find(task);

	if (member)
		member->flags &= ~FILTER_AWAITS_EXEC;
	return 0;
}

/* User space could reach a task's storage only through a pidfd, which threads lack. */
SEC("iter/task")
int sbmon_filter_task_walk(struct bpf_iter__task *ctx)
{
	struct task_struct *task = ctx->task;
	struct filter_member *member;
	struct filter_wanted *wanted;
	struct filter_found found;

	if (!task)
		return 0;
	member = find(task);
	if (member && !filter_list_all)
		return 0;

	found.tid = task_tid(task);
	if (!member) {
		wanted = bpf_map_lookup_elem(&sbmon_filter_task_wanted, &found.tid);
		if (wanted && task->start_time <= wanted->started_by)
			member = admit(task, wanted->member);
	}
	if (!member)
		return 0;
	found.root = member->flags & FILTER_AWAITS_EXEC ? 0 : member->root;
	bpf_seq_write(ctx->meta->seq, &found, sizeof(found));
	return 0;
}

SEC("tp_btf/cgroup_mkdir")
int BPF_PROG(sbmon_filter_cgroup_mkdir, struct cgroup *cgroup)
{
	if (in_our_hierarchy(cgroup) && filter_has_cgroup(cgroup->self.parent->cgroup->kn->id))
		admit_cgroup(cgroup->kn->id);
	return 0;
}
