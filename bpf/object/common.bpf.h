/* SPDX-License-Identifier: GPL-2.0-only */
/* What all programs share: the way into the rings, and names for tasks and cgroups. */
#ifndef BPF_OBJECT_COMMON_BPF_H
#define BPF_OBJECT_COMMON_BPF_H

#include <sbmon/event.h>

#include "kernel.bpf.h"
#include "sbmon_records.h"

/* Weak, so that the linker keeps one of each. */
const volatile __u32 pid_namespace_inode __weak;
const volatile __u32 hierarchy_id __weak;
__u64 losses[SBMON_LOSS_CPUS + 1] __weak;

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__type(key, __u32);
	__type(value, __u32);
} sbmon_rings __weak SEC(".maps");

/* Counts something that could not be kept. A full ring counts by itself. */
static __always_inline void count_loss(enum sbmon_loss cause)
{
	__sync_fetch_and_add(&losses[cause], 1);
}

/* Writes a record whose body of @size bytes follows @prefix. It is timestamped with the current
 * task. */
static __always_inline long write_record(void *ctx, struct record_prefix *prefix, __u32 kind,
					 __u64 size)
{
	prefix->kind = kind;
	prefix->size = size;
	return bpf_perf_event_output(ctx, &sbmon_rings, BPF_F_CURRENT_CPU, prefix,
				     sizeof(*prefix) + size);
}

/* The same for a small struct, given by its type and its initialisers. */
#define WRITE_RECORD(ctx, kind, type, ...)                              \
	({                                                              \
		struct {                                                \
			struct record_prefix prefix;                    \
			type body;                                      \
		} record_ = { .body = { __VA_ARGS__ } };                \
		write_record(ctx, &record_.prefix, kind, sizeof(type)); \
	})

/* Most tasks have no storage at all, and a load costs far less than the call. */
static __always_inline void *find_storage(void *map, struct task_struct *task)
{
	return task->bpf_storage ? bpf_task_storage_get(map, task, NULL, 0) : NULL;
}

/* The thread's id in the monitor's pid namespace; 0 if it has none there. */
static inline int task_tid(struct task_struct *task)
{
	struct pid *pid = BPF_CORE_READ(task, thread_pid);
	unsigned int deepest = BPF_CORE_READ(pid, level);
	char *numbers = (char *)pid + bpf_core_field_offset(struct pid, numbers);

	for (unsigned int level = 0; level <= MAX_PID_NS_LEVEL && level <= deepest; level++) {
		struct upid *number = (void *)(numbers + level * bpf_core_type_size(struct upid));

		if (BPF_CORE_READ(number, ns, ns.inum) == pid_namespace_inode)
			return BPF_CORE_READ(number, nr);
	}
	return 0;
}

static inline int task_pid(struct task_struct *task)
{
	return task_tid(BPF_CORE_READ(task, group_leader));
}

/* The perf_event controller's entry in the array at @offset of @owner. */
static __always_inline struct cgroup_subsys_state *perf_css(const void *owner, __u32 offset)
{
	struct cgroup_subsys_state *css = NULL;

	offset += sizeof(void *) * bpf_core_enum_value(enum cgroup_subsys_id, perf_event_cgrp_id);
	bpf_probe_read_kernel(&css, sizeof(void *), (const char *)owner + offset);
	return css;
}

static __noinline __u64 v1_cgroup_id(struct task_struct *task)
{
	struct cgroup_subsys_state *css = perf_css(BPF_CORE_READ(task, cgroups),
						   bpf_core_field_offset(struct css_set, subsys));

	return BPF_CORE_READ(css, cgroup, kn, id);
}

/* The id of the task's cgroup in the monitor's hierarchy. On v2 it costs four loads. */
static __always_inline __u64 task_cgroup_id(struct task_struct *task)
{
	return hierarchy_id ? v1_cgroup_id(task) : task->cgroups->dfl_cgrp->kn->id;
}

/* The cgroup tracepoints fire for every hierarchy. */
static __always_inline bool in_our_hierarchy(struct cgroup *cgroup)
{
	return (__u32)cgroup->root->hierarchy_id == hierarchy_id;
}

#endif
