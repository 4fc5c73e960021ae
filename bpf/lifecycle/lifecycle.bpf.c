// SPDX-License-Identifier: GPL-2.0-only
/* What perf's records lack. Nothing is written for a plain fork, or for a thread's exit. */
#include "object/common.bpf.h"

char LICENSE[] __weak SEC("license") = "GPL";

const volatile bool lifecycle_with_args;
/* The kernel's paths are not ours then, but a parent's id is. */
const volatile bool lifecycle_in_cgroup_namespace;

struct task_struct___lifecycle {
	char comm[16];
} __kernel_type;

struct scratch {
	struct record_prefix prefix;
	union {
		char path[EXEC_PATH_MAX];
		struct {
			__u64 id;
			char path[CGROUP_PATH_MAX];
		} cgroup;
		struct {
			__u64 id, parent;
			char name[CGROUP_PATH_MAX];
		} child;
		struct {
			__u32 cut;
			char args[EXEC_ARGS_MAX];
		};
	};
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 2); /* one for each program, as one may preempt the other */
	__type(key, __u32);
	__type(value, struct scratch);
} sbmon_lifecycle_scratch SEC(".maps");

static void write_args(void *ctx, struct scratch *scratch, struct task_struct *task)
{
	unsigned long start = task->mm->arg_start;
	__u64 size = task->mm->arg_end - start;

	scratch->cut = size > EXEC_ARGS_MAX;
	barrier_var(size);
	if (size > EXEC_ARGS_MAX)
		size = EXEC_ARGS_MAX;
	if (!bpf_probe_read_user(scratch->args, size, (void *)start))
		write_record(ctx, &scratch->prefix, RECORD_ARGS, sizeof(scratch->cut) + size);
}

SEC("tp_btf/sched_process_exec")
int BPF_PROG(sbmon_lifecycle_exec, struct task_struct *task, int old_tid,
	     struct linux_binprm *binary)
{
	__u32 zero = 0;
	struct scratch *scratch = bpf_map_lookup_elem(&sbmon_lifecycle_scratch, &zero);
	__u64 size; /* an error is a large one */

	if (!scratch)
		return 0;
	if (lifecycle_with_args)
		write_args(ctx, scratch, task);
	size = bpf_probe_read_kernel_str(scratch->path, sizeof(scratch->path), binary->filename);
	if (size <= EXEC_PATH_MAX)
		write_record(ctx, &scratch->prefix, RECORD_EXEC, size);
	return 0;
}

SEC("tp_btf/sched_process_exit")
int BPF_PROG(sbmon_lifecycle_exit, struct task_struct *task)
{
	struct signal_struct *process = task->signal;

	if (!process->live.counter)
		WRITE_RECORD(ctx, RECORD_STATUS, struct record_status,
			     .status = process->flags & SIGNAL_GROUP_EXIT ?
					       process->group_exit_code :
					       task->exit_code);
	return 0;
}

static void write_move(void *ctx, struct task_struct *task, __u64 id, __u32 flags)
{
	WRITE_RECORD(ctx, RECORD_CGROUP_MOVE, struct record_cgroup_move, .id = id,
		     .pid = task_pid(task), .tid = task_tid(task), .flags = flags);
}

static __always_inline bool is_namesake(struct task_struct *one, struct task_struct *other)
{
	const __u64 *a = (void *)((struct task_struct___lifecycle *)one)->comm;
	const __u64 *b = (void *)((struct task_struct___lifecycle *)other)->comm;

	return a[0] == b[0] && a[1] == b[1];
}

static void write_name(void *ctx, struct task_struct *task)
{
	struct {
		struct record_prefix prefix;
		struct record_fork_comm body;
	} record = { .body = { .pid = task_pid(task), .tid = task_tid(task) } };

	BPF_CORE_READ_STR_INTO(&record.body.comm, (struct task_struct___lifecycle *)task, comm);
	write_record(ctx, &record.prefix, RECORD_FORK_COMM, sizeof(record.body));
}

SEC("tp_btf/task_newtask")
int BPF_PROG(sbmon_lifecycle_fork, struct task_struct *child)
{
	struct task_struct *parent = bpf_get_current_task_btf();
	__u64 id = task_cgroup_id(child);

	/* CLONE_INTO_CGROUP moves a task without cgroup_attach_task. */
	if (id != task_cgroup_id(parent))
		write_move(ctx, child, id, MOVE_BIRTH);
	/* Newer kernels name their own threads as they make them, without a COMM record. */
	if (!is_namesake(child, parent))
		write_name(ctx, child);
	return 0;
}

SEC("tp_btf/cgroup_attach_task")
int BPF_PROG(sbmon_lifecycle_move, struct cgroup *to, const char *path, struct task_struct *task,
	     bool whole_process)
{
	if (in_our_hierarchy(to))
		write_move(ctx, task, to->kn->id, whole_process ? MOVE_PROCESS : 0);
	return 0;
}

static __always_inline void write_child(void *ctx, struct scratch *scratch, struct cgroup *cgroup)
{
	__u64 size = bpf_probe_read_kernel_str(scratch->child.name, CGROUP_PATH_MAX,
					       BPF_CORE_READ(cgroup, kn, name));

	scratch->child.id = cgroup->kn->id;
	scratch->child.parent = cgroup->self.parent->cgroup->kn->id;
	if (size <= CGROUP_PATH_MAX)
		write_record(ctx, &scratch->prefix, RECORD_CGROUP_CHILD,
			     sizeof(struct record_cgroup_child) + size);
}

/*
 * perf's record comes from its controller. A v2 root hands that down only once
 * some controller has been switched on, which a system without systemd never does.
 */
SEC("tp_btf/cgroup_mkdir")
int BPF_PROG(sbmon_lifecycle_mkdir, struct cgroup *cgroup, const char *path)
{
	__u32 one = 1;
	struct scratch *scratch = bpf_map_lookup_elem(&sbmon_lifecycle_scratch, &one);
	__u64 size;

	if (!scratch || !in_our_hierarchy(cgroup))
		return 0;
	if (lifecycle_in_cgroup_namespace) {
		write_child(ctx, scratch, cgroup);
		return 0;
	}
	if (perf_css(cgroup, bpf_core_field_offset(struct cgroup, subsys)))
		return 0;
	scratch->cgroup.id = cgroup->kn->id;
	size = bpf_probe_read_kernel_str(scratch->cgroup.path, CGROUP_PATH_MAX, path);
	if (size < CGROUP_PATH_MAX)
		write_record(ctx, &scratch->prefix, RECORD_CGROUP_CREATE, sizeof(__u64) + size);
	else
		write_child(ctx, scratch, cgroup);
	return 0;
}

SEC("tp_btf/cgroup_rmdir")
int BPF_PROG(sbmon_lifecycle_rmdir, struct cgroup *cgroup)
{
	if (in_our_hierarchy(cgroup))
		WRITE_RECORD(ctx, RECORD_CGROUP_REMOVE, struct record_cgroup_remove,
			     .id = cgroup->kn->id);
	return 0;
}

SEC("tp_btf/cgroup_rename")
int BPF_PROG(sbmon_lifecycle_v1_rename, struct cgroup *cgroup)
{
	struct record_prefix prefix;

	if (in_our_hierarchy(cgroup))
		write_record(ctx, &prefix, RECORD_CGROUP_RENAME, 0);
	return 0;
}
