// SPDX-License-Identifier: GPL-2.0-only
/* A brief process or cgroup would be gone before user space had matched its name. */
#include "dfa_table.h"
#include "member.bpf.h"

#define CGROUP_NAME_SIZE 256

const volatile __u32 filter_name_flags; /* of a process that joins by its name */

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__type(key, __u32);
	__type(value, struct dfa_state);
} sbmon_filter_name_dfa SEC(".maps"), sbmon_filter_path_dfa SEC(".maps");

/* For each cgroup whose descendants may match: the state in which its children's names begin. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, FILTER_MAX_CGROUPS);
	__type(key, __u64);
	__type(value, __u32);
} sbmon_filter_path_states SEC(".maps");

/* The state that @text leads to. It ends within @size bytes. */
static __always_inline const struct dfa_state *run(void *dfa, __u32 index, const char *text,
						   int size)
{
	const struct dfa_state *state = bpf_map_lookup_elem(dfa, &index);

	for (int i = 0; state && i < size && text[i]; i++) {
		index = state->next[(__u8)text[i]];
		state = bpf_map_lookup_elem(dfa, &index);
	}
	return state;
}

static __always_inline void consider_name(struct task_struct *task, const char *comm)
{
	char name[SBMON_COMM_SIZE] = {};
	const struct dfa_state *state;
	__s32 pid;

	if (task->pid != task->tgid)
		return;
	bpf_probe_read_kernel_str(name, sizeof(name), comm);
	state = run(&sbmon_filter_name_dfa, DFA_START, name, sizeof(name));
	pid = state && state->accepts ? task_pid(task) : 0;
	if (pid)
		admit(task, (struct filter_member){ pid, filter_name_flags });
}

/* An exec renames too. */
SEC("tp_btf/task_rename")
int BPF_PROG(sbmon_filter_name_rename, struct task_struct *task, const char *comm)
{
	consider_name(task, comm);
	return 0;
}

/* A child has its parent's name, also where it does not inherit its place in the target. */
SEC("tp_btf/task_newtask")
int BPF_PROG(sbmon_filter_name_fork, struct task_struct *child)
{
	consider_name(child, child->comm);
	return 0;
}

SEC("tp_btf/cgroup_mkdir")
int BPF_PROG(sbmon_filter_path_mkdir, struct cgroup *cgroup)
{
	__u64 id = cgroup->kn->id, parent = cgroup->self.parent->cgroup->kn->id;
	const __u32 *start = bpf_map_lookup_elem(&sbmon_filter_path_states, &parent);
	char name[CGROUP_NAME_SIZE] = {};
	const struct dfa_state *state;
	__u32 beneath;

	if (!start || !in_our_hierarchy(cgroup) ||
	    bpf_probe_read_kernel_str(name, sizeof(name), cgroup->kn->name) <= 0)
		return 0;
	state = run(&sbmon_filter_path_dfa, *start, name, sizeof(name));
	if (!state)
		return 0;
	beneath = state->next['/'];
	if (state->accepts)
		admit_cgroup(id);
	else if (beneath != DFA_DEAD)
		bpf_map_update_elem(&sbmon_filter_path_states, &id, &beneath, BPF_ANY);
	return 0;
}
