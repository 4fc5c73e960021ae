/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's copy of the target, for the programs that count and profile. */
#ifndef BPF_FILTER_FILTER_BPF_H
#define BPF_FILTER_FILTER_BPF_H

#include "filter/shared.h"
#include "object/common.bpf.h"

/* With neither, every task is a target and the maps below stay empty. */
const volatile bool filter_by_task __weak;
const volatile bool filter_by_cgroup __weak;
const volatile bool filter_by_name __weak;

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct filter_member);
} sbmon_members __weak SEC(".maps");

/* The ids of the targeted cgroups, descendants included. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, 1);
	__type(key, __u64);
	__type(value, __u8);
} sbmon_cgroups __weak SEC(".maps");

/*
 * The id of the process or thread that brought @task into the target, or 0.
 * A child has it before task_newtask reaches the programs of other producers,
 * and a command before sched_process_exec does.
 */
static __always_inline int filter_root(struct task_struct *task)
{
	struct filter_member *member;

	if (!filter_by_task)
		return 0;
	member = find_storage(&sbmon_members, task);
	return member && !(member->flags & FILTER_AWAITS_EXEC) ? member->root : 0;
}

static __always_inline bool filter_has_cgroup(__u64 id)
{
	return filter_by_cgroup && bpf_map_lookup_elem(&sbmon_cgroups, &id);
}

/* Whether @task is a target. The choice of CPUs is left to the caller. */
static __always_inline bool filter_has_task(struct task_struct *task)
{
	if (!filter_by_task && !filter_by_cgroup)
		return true;
	return filter_root(task) || (filter_by_cgroup && filter_has_cgroup(task_cgroup_id(task)));
}

#endif
