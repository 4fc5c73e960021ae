/* SPDX-License-Identifier: GPL-2.0-only */
/* Who owns a CPU: as much of the running task's identity as the rows tell apart. */
#ifndef BPF_COUNT_OWNER_BPF_H
#define BPF_COUNT_OWNER_BPF_H

#include "accumulator.bpf.h"
#include "filter/filter.bpf.h"

#define INITIAL_PID_NAMESPACE 0xeffffffcU

const volatile bool count_by_cgroup;
const volatile bool count_idle; /* whether a row takes the idle task */

/* Every CPU that was online has been brought to this epoch. */
__u32 count_epoch;
__u64 count_ignored[COUNT_IGNORED_SLOTS];

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct cpu);
} sbmon_count_cpus SEC(".maps");

static __always_inline struct cpu *this_cpu(void)
{
	__u32 zero = 0;

	return bpf_map_lookup_elem(&sbmon_count_cpus, &zero);
}

/* A cgroup is charged until user space says that no row wants it. */
static __always_inline __u16 flags_in(__u64 cgroup, __s32 root)
{
	if (root)
		return OWNER_COUNTED | OWNER_MEMBER;
	if (filter_by_task && !filter_by_cgroup)
		return 0;
	return count_by_cgroup && count_ignored[count_ignored_slot(cgroup)] == cgroup ?
		       0 :
		       OWNER_COUNTED;
}

static __always_inline struct count_owner owner_in(const struct cpu *cpu, struct task_struct *task,
						   __s32 root, __u64 cgroup)
{
	struct count_owner owner = {};

	if (!cpu->on)
		return owner;
	if ((count_by_cgroup || count_by_task) && !task->pid) {
		owner.flags = count_idle ? OWNER_COUNTED | OWNER_IDLE : 0;
		return owner;
	}
	owner.flags = flags_in(cgroup, root);
	if (!owner.flags)
		return owner;
	owner.cgroup = cgroup;
	if (count_by_task) {
		owner.thread = task->pid;
		owner.start_time = task->start_time;
	}
	return owner;
}

static __always_inline __u64 cgroup_of(struct task_struct *task)
{
	return count_by_cgroup ? task_cgroup_id(task) : 0;
}

static __always_inline void mark_faults(struct cpu *cpu, struct task_struct *task)
{
	cpu->minor_faults = ((struct task_struct___count *)task)->min_flt;
	cpu->major_faults = ((struct task_struct___count *)task)->maj_flt;
}

static __always_inline void add_faults(struct cpu *cpu, struct task_struct *task)
{
	cpu->words[WORD_MINOR_FAULTS] -= cpu->minor_faults;
	cpu->words[WORD_MAJOR_FAULTS] -= cpu->major_faults;
	mark_faults(cpu, task);
	cpu->words[WORD_MINOR_FAULTS] += cpu->minor_faults;
	cpu->words[WORD_MAJOR_FAULTS] += cpu->major_faults;
}

static __always_inline void read_comm(char *to, struct task_struct *task)
{
	const __u64 *comm = (const void *)((struct task_struct___count *)task)->comm;

	((__u64 *)to)[0] = comm[0];
	((__u64 *)to)[1] = comm[1];
}

/* At both ends of a slice, as a task may rename itself, and the end may go unseen. */
static __always_inline void read_names(struct cpu *cpu, struct task_struct *task)
{
	cpu->identity.named = cpu->since;
	read_comm(cpu->identity.comm, task);
	read_comm(cpu->identity.process_comm, task->group_leader);
}

static __noinline void translate_ids(struct count_task *identity, struct task_struct *task)
{
	identity->pid = task_pid(task);
	identity->tid = task_tid(task);
}

/* At the start of its slice, because by the end of its last one a task has lost its ids. */
static __always_inline void identify(struct cpu *cpu, struct task_struct *task, __s32 root)
{
	cpu->identity.process = cpu->identity.pid = task->tgid;
	cpu->identity.process_start_time = task->group_leader->start_time;
	cpu->identity.tid = task->pid;
	cpu->identity.root = root;
	if (pid_namespace_inode != INITIAL_PID_NAMESPACE)
		translate_ids(&cpu->identity, task);
	read_names(cpu, task);
}

static __always_inline void begin_slice(struct cpu *cpu, struct count_owner owner,
					struct task_struct *task, __s32 root)
{
	cpu->owner = owner;
	if (count_by_task && owner.flags)
		identify(cpu, task, root);
}

static __always_inline bool has_moves(const struct cpu *cpu)
{
	return count_by_cgroup && cpu->moves_read != *(volatile __u8 *)&cpu->moves_written;
}

/* Global, so that the verifier goes through it once and not for each move. */
__noinline int count_enter_cgroup(struct cpu *cpu, __u64 cgroup)
{
	struct task_struct *task = bpf_get_current_task_btf();

	if (cpu)
		begin_slice(cpu, owner_in(cpu, task, cpu->root, cgroup), task, cpu->root);
	return 0;
}

static __always_inline void split_at_moves(void *ctx, struct cpu *cpu, bool switched)
{
	for (int i = 0; i < MAX_MOVES && has_moves(cpu); i++) {
		const struct move *move = &cpu->moves[cpu->moves_read % MAX_MOVES];

		if (move->task == cpu->task) {
			count_take_part(cpu, move, switched);
			charge(ctx, cpu, cpu->part);
			count_enter_cgroup(cpu, move->cgroup);
		}
		cpu->moves_read++;
	}
}

static __always_inline void end_slice(void *ctx, struct cpu *cpu, bool switched)
{
	read_clocks(cpu);
	if (count_by_task)
		read_names(cpu, bpf_get_current_task_btf());
	split_at_moves(ctx, cpu, switched);
	charge_inline(ctx, cpu, cpu->words);
	clear_words(cpu);
}

/* A CPU that missed an epoch was offline, so its slice is void. */
static __always_inline bool catch_up(struct cpu *cpu, struct task_struct *current)
{
	if (cpu->epoch >= count_epoch)
		return false;
	cpu->epoch = count_epoch;
	cpu->owner.flags = 0;
	cpu->task = current;
	cpu->on = true;
	return true;
}

#endif
