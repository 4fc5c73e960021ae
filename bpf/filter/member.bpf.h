/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds to the kernel's copy of the target. */
#ifndef BPF_FILTER_MEMBER_BPF_H
#define BPF_FILTER_MEMBER_BPF_H

#include "filter.bpf.h"

static __always_inline struct filter_member *find(struct task_struct *task)
{
	return find_storage(&sbmon_members, task);
}

static __always_inline struct filter_member *admit(struct task_struct *task,
						   struct filter_member as)
{
	struct filter_member *member =
		bpf_task_storage_get(&sbmon_members, task, &as, BPF_LOCAL_STORAGE_GET_F_CREATE);

	/* A new task is visible before task_newtask, so the walk may have been first. */
	member = member ?: find(task);
	if (!member)
		count_loss(SBMON_LOSS_TASKS);
	return member;
}

/* If this fails, the callback tries again, and counts the loss. */
static __always_inline void admit_cgroup(__u64 id)
{
	__u8 present = 1;

	bpf_map_update_elem(&sbmon_cgroups, &id, &present, BPF_ANY);
}

#endif
