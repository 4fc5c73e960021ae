/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Some kernels do not run the program at every switch, so a task can leave a
 * CPU that it was never seen to take. A task's fields stand still while it is
 * off the CPU, so what they were at its last switch-out tells the share of its slice.
 */
#ifndef BPF_COUNT_MISSED_BPF_H
#define BPF_COUNT_MISSED_BPF_H

#include "owner.bpf.h"

#define NR_BUCKETS 8192
#define MAX_RT_PRIO 100

const volatile bool count_wants_faults;

struct switch_out {
	__u32 thread;	/* 0 if it is free */
	__u32 switches; /* of the task so far, which tell whether this was its last */
	__u32 minor_faults, major_faults;
	__u64 runtime, cgroup;
};

/* A cache line with two places, so that passing threads do not push out one that sleeps long. */
struct bucket {
	struct switch_out first, second;
};

/* Task storage would have to be allocated, in the scheduler and for every task. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE); /* for the alignment */
	__uint(max_entries, NR_BUCKETS);
	__type(key, __u32);
	__type(value, struct bucket);
} sbmon_count_switch_outs SEC(".maps");

/* The task's place, or else the one that it may take. */
static __always_inline struct switch_out *switch_out_of(struct task_struct *task)
{
	__u32 thread = task->pid, index = thread % NR_BUCKETS;
	struct bucket *bucket =
		thread ? bpf_map_lookup_elem(&sbmon_count_switch_outs, &index) : NULL;

	if (!bucket)
		return NULL;
	if (bucket->second.thread == thread ||
	    (bucket->first.thread && bucket->first.thread != thread))
		return &bucket->second;
	return &bucket->first;
}

static __always_inline __u32 switches_of(struct task_struct *task)
{
	return ((struct task_struct___count *)task)->nvcsw +
	       ((struct task_struct___count *)task)->nivcsw;
}

static __always_inline void save_switch_out(const struct cpu *cpu, struct task_struct *task,
					    bool dead)
{
	struct switch_out *switch_out = switch_out_of(task);

	if (!switch_out || (dead && switch_out->thread != (__u32)task->pid))
		return;
	switch_out->thread = dead ? 0 : task->pid;
	switch_out->switches = switches_of(task);
	switch_out->minor_faults = cpu->minor_faults;
	switch_out->major_faults = cpu->major_faults;
	switch_out->runtime = ((struct task_struct___count *)task)->se.sum_exec_runtime;
	switch_out->cgroup = cpu->owner.cgroup;
}

/* Finds the task's fields as they were when it took the CPU. Returns false if they are a guess. */
static __always_inline bool find_switch_in(struct task_struct *task, bool leaving,
					   struct switch_out *then)
{
	struct task_struct___count *fields = (void *)task;
	const struct switch_out *switch_out = switch_out_of(task);
	__u32 switches = switches_of(task) - leaving;
	/* The fair class keeps this. Read where it is used, it would triple the verifier's time. */
	__u64 picked_at = fields->se.prev_sum_exec_runtime;
	bool fair = fields->prio >= MAX_RT_PRIO && picked_at;

	*then = (struct switch_out){ .cgroup = cgroup_of(task) };
	if (!switches)
		return true;
	if (switch_out && switch_out->thread == (__u32)task->pid &&
	    switch_out->switches == switches) {
		*then = *switch_out;
		return true;
	}
	then->runtime = fair ? picked_at : fields->se.sum_exec_runtime;
	then->minor_faults = fields->min_flt;
	then->major_faults = fields->maj_flt;
	return !task->mm || (fair && !count_wants_faults);
}

/* Does what the missed switch to the current task would have done. */
static __noinline void replay_switch_in(void *ctx, struct cpu *cpu, bool leaving)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct move switch_in = { .minor_faults = cpu->minor_faults,
				  .major_faults = cpu->major_faults };
	struct switch_out then;
	bool known = find_switch_in(task, leaving, &then);
	__u64 ran =
		less_by(((struct task_struct___count *)task)->se.sum_exec_runtime, then.runtime);

	read_clocks(cpu);
	/* The idle task keeps no run time, and is nearly sure to have had most of it. */
	switch_in.time = task->pid ? less_by(time_read(cpu), ran) : 0;
	cpu->words[WORD_SWITCHES]++;
	count_take_part(cpu, &switch_in, false);
	charge(ctx, cpu, cpu->part);

	cpu->task = task;
	cpu->root = filter_root(task);
	mark_faults(cpu, task);
	cpu->minor_faults -= (__u32)cpu->minor_faults - then.minor_faults;
	cpu->major_faults -= (__u32)cpu->major_faults - then.major_faults;
	count_enter_cgroup(cpu, has_moves(cpu) ? then.cgroup : cgroup_of(task));
	if (!known && cpu->owner.flags)
		count_loss(SBMON_LOSS_TASKS);
}

static __always_inline void check_switch_in(void *ctx, struct cpu *cpu, struct task_struct *current,
					    bool leaving)
{
	if (cpu->on && cpu->task != current)
		replay_switch_in(ctx, cpu, leaving);
}

#endif
