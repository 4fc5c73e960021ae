// SPDX-License-Identifier: GPL-2.0-only
/* The moments at which a CPU can change its owner. A switch that keeps it reads no clock. */
#include "missed.bpf.h"

#define TASK_DEAD 0x80

const volatile __u32 count_nr_cpus;
bool count_moved;
bool count_command_began;
__u32 count_advanced; /* a bit for each PMU event that was alive at the last flush */

SEC("tp_btf/sched_switch")
int BPF_PROG(sbmon_count_switch, bool preempt, struct task_struct *prev, struct task_struct *next,
	     unsigned int prev_state)
{
	struct cpu *cpu = this_cpu();
	struct count_owner owner;
	bool back;
	__s32 root;

	if (!cpu)
		return 0;
	back = catch_up(cpu, prev);
	check_switch_in(ctx, cpu, prev, true);
	cpu->words[WORD_SWITCHES]++;
	add_faults(cpu, prev);
	save_switch_out(cpu, prev, prev_state & TASK_DEAD);

	root = filter_root(next);
	owner = owner_in(cpu, next, root, cgroup_of(next));
	if (back || !same_owner(&owner, &cpu->owner) || has_moves(cpu)) {
		/* Newer kernels can preempt the program for exec, whose slice is half ended. */
		if (cpu->busy) {
			count_loss(SBMON_LOSS_TASKS);
		} else {
			end_slice(ctx, cpu, true);
			begin_slice(cpu, owner, next, root);
		}
	}
	cpu->task = next;
	cpu->root = root;
	mark_faults(cpu, next);
	return 0;
}

/* Ends the slice in the middle of the current task's turn. */
static __always_inline void restart_slice(void *ctx, struct cpu *cpu, __u32 epoch, bool on)
{
	struct task_struct *task = bpf_get_current_task_btf();

	check_switch_in(ctx, cpu, task, false);
	add_faults(cpu, task);
	end_slice(ctx, cpu, false);
	cpu->epoch = epoch;
	cpu->on = on;
	cpu->task = task;
	/* No task leaves the filter, but a look-up fails if it interrupts another. */
	cpu->root = filter_root(task) ?: cpu->root;
	count_enter_cgroup(cpu, cgroup_of(task));
}

static __always_inline void set_busy(struct cpu *cpu, bool busy)
{
	barrier();
	*(volatile bool *)&cpu->busy = busy;
	barrier();
}

/* Never attached: user space runs it on each CPU, in an interrupt. */
SEC("raw_tp")
int sbmon_count_flush(struct count_flush *ctx)
{
	struct cpu *cpu = this_cpu();

	if (!cpu || cpu->busy)
		return FLUSH_BUSY;
	catch_up(cpu, bpf_get_current_task_btf());
	cpu->advanced = 0;
	restart_slice(ctx, cpu, ctx->epoch, ctx->on);
	count_advanced = cpu->advanced;
	return 0;
}

/* The command joins the target here. Nothing was counted so far, so the slice is dropped. */
SEC("tp_btf/sched_process_exec")
int BPF_PROG(sbmon_count_exec, struct task_struct *task)
{
	struct cpu *cpu = this_cpu();
	__s32 root = filter_root(task);

	if (!cpu || !root || count_command_began)
		return 0;
	count_command_began = true;
	set_busy(cpu, true);
	read_clocks(cpu);
	clear_words(cpu);
	mark_faults(cpu, task);
	cpu->moves_read = cpu->moves_written;
	cpu->task = task;
	cpu->root = root;
	count_enter_cgroup(cpu, cgroup_of(task));
	set_busy(cpu, false);
	return 0;
}

/* A process joins the target by its new name, in the middle of its turn. */
SEC("tp_btf/task_rename")
int BPF_PROG(sbmon_count_rename, struct task_struct *task)
{
	struct cpu *cpu = this_cpu();

	if (!cpu || cpu->root || task->pid != (__s32)bpf_get_current_pid_tgid() ||
	    !filter_root(task))
		return 0;
	set_busy(cpu, true);
	restart_slice(ctx, cpu, cpu->epoch, cpu->on);
	set_busy(cpu, false);
	return 0;
}

struct mover {
	struct task_struct *task;
	__u32 cpu; /* that it runs on, if any, which may have missed its switch-in */
	__u64 cgroup;
	int tid; /* the tgid if the process is moved whole */
	bool whole;
};

/*
 * Movers take turns under a lock of the kernel's, so each CPU's list has one writer.
 * It is global so as to be verified once: bpf_loop() would need the JIT.
 */
__noinline int count_leave_move(__u32 index, struct mover *mover)
{
	__u32 zero = 0;
	struct cpu *cpu = bpf_map_lookup_percpu_elem(&sbmon_count_cpus, &zero, index);
	struct task_struct *task;
	struct move *move;

	if (!cpu || !mover)
		return 0;
	task = *(struct task_struct *volatile *)&cpu->task;
	if (index == mover->cpu)
		task = mover->task;
	if ((mover->whole ? BPF_CORE_READ(task, tgid) : BPF_CORE_READ(task, pid)) != mover->tid)
		return 0;
	if ((__u8)(cpu->moves_written - cpu->moves_read) >= MAX_MOVES) {
		count_loss(SBMON_LOSS_CGROUPS);
		return 0;
	}
	move = &cpu->moves[cpu->moves_written % MAX_MOVES];
	move->task = task;
	move->time = bpf_ktime_get_ns();
	move->cgroup = mover->cgroup;
	move->minor_faults = BPF_CORE_READ((struct task_struct___count *)task, min_flt);
	move->major_faults = BPF_CORE_READ((struct task_struct___count *)task, maj_flt);
	barrier();
	cpu->moves_written++;
	count_moved = true;
	return 0;
}

/* A running task changes its cgroup without a switch. */
SEC("tp_btf/cgroup_attach_task")
int BPF_PROG(sbmon_count_move, struct cgroup *to, const char *path, struct task_struct *task,
	     bool whole_process)
{
	struct task_struct___count *fields = (void *)task;
	int process = task->tgid, thread = task->pid;
	struct mover mover = { .task = task,
			       .cpu = BPF_CORE_READ_BITFIELD_PROBED(fields, on_cpu) ?
					      fields->wake_cpu :
					      -1,
			       .cgroup = to->kn->id,
			       .tid = whole_process ? process : thread,
			       .whole = whole_process };
	struct cpu *cpu = this_cpu();

	if (!cpu || !in_our_hierarchy(to))
		return 0;
	for (__u32 index = 0; index < count_nr_cpus; index++)
		count_leave_move(index, &mover);
	/* It moved itself. Interrupts are off here. */
	if (has_moves(cpu) && !cpu->busy)
		restart_slice(ctx, cpu, cpu->epoch, cpu->on);
	return 0;
}
