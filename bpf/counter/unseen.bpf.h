/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Some kernels do not run the program at every switch, so a task can leave a
 * CPU that it was never seen to take. A task's fields stand still while it is
 * off the CPU, so what they were at its last departure tells its turn's share.
 */
#ifndef BPF_COUNTER_UNSEEN_BPF_H
#define BPF_COUNTER_UNSEEN_BPF_H

#include "owner.bpf.h"

#define NR_DEPARTURES 4096

/* A cache line, since neighbours are written from other CPUs. */
struct departure {
	__u64 thread;
	__u64 runtime, minor_faults, major_faults;
	__u64 cgroup;
	__u64 padding[3];
};

/* Task storage would have to be allocated, in the scheduler and for every task. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE); /* for the alignment */
	__uint(max_entries, NR_DEPARTURES);
	__type(key, __u32);
	__type(value, struct departure);
} sbmon_count_departures SEC(".maps");

static __always_inline struct departure *departure_of(struct task_struct *task)
{
	__u32 index = (__u32)task->pid % NR_DEPARTURES;

	return bpf_map_lookup_elem(&sbmon_count_departures, &index);
}

static __always_inline void note_departure(const struct cpu *cpu, struct task_struct *task)
{
	struct departure *departure = task->pid ? departure_of(task) : NULL;

	if (!departure)
		return;
	departure->thread = task->pid;
	departure->runtime = ((struct task_struct___count *)task)->se.sum_exec_runtime;
	departure->minor_faults = cpu->minor_faults;
	departure->major_faults = cpu->major_faults;
	departure->cgroup = cpu->owner.cgroup;
}

/* Fills in the task's fields as they were when it took the CPU. If it cannot, they are the present
 * ones. */
static __always_inline bool recall(struct task_struct *task, bool leaving, struct departure *then)
{
	struct task_struct___count *fields = (void *)task;
	const struct departure *departure = departure_of(task);

	*then = (struct departure){ .cgroup = cgroup_of(task) };
	if (fields->nvcsw + fields->nivcsw <= leaving)
		return true;
	if (task->pid && departure && departure->thread == (__u64)task->pid) {
		*then = *departure;
		return true;
	}
	then->runtime = fields->se.sum_exec_runtime;
	then->minor_faults = fields->min_flt;
	then->major_faults = fields->maj_flt;
	return !task->mm;
}

/* Does what the missed switch to the current task would have done. */
static __noinline void replay_arrival(void *ctx, struct cpu *cpu, bool leaving)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct move arrival = { .minor_faults = cpu->minor_faults,
				.major_faults = cpu->major_faults };
	struct departure then;
	bool known = recall(task, leaving, &then);
	__u64 ran =
		less_by(((struct task_struct___count *)task)->se.sum_exec_runtime, then.runtime);

	read_clocks(cpu);
	/* The idle task keeps no run time, and is nearly sure to have had most of it. */
	arrival.time = task->pid ? less_by(time_read(cpu), ran) : 0;
	cpu->words[WORD_SWITCHES]++;
	count_take_part(cpu, &arrival, false);
	charge(ctx, cpu, cpu->part);

	cpu->task = task;
	cpu->root = filter_root(task);
	cpu->minor_faults = then.minor_faults;
	cpu->major_faults = then.major_faults;
	count_enter_cgroup(cpu, has_moves(cpu) ? then.cgroup : cgroup_of(task));
	if (!known && cpu->owner.flags)
		count_loss(SBMON_LOSS_TASKS);
}

static __always_inline void check_arrival(void *ctx, struct cpu *cpu, struct task_struct *current,
					  bool leaving)
{
	if (cpu->on && cpu->task != current)
		replay_arrival(ctx, cpu, leaving);
}

#endif
