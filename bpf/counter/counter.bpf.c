// SPDX-License-Identifier: GPL-2.0-only
/* Keeps track of who owns each CPU. A switch that keeps the owner only adds up three fields. */
#include "filter/filter.bpf.h"
#include "slice.bpf.h"

#define TASK_DEAD 0x80
#define INITIAL_PID_NAMESPACE 0xeffffffcU

const volatile bool count_by_cgroup;
const volatile bool count_idle; /* whether a row takes the idle task */
const volatile __u32 count_nr_cpus;

/* Every CPU that was online has been brought to this epoch. */
__u32 count_epoch;
bool count_moved;
__u64 count_ignored[1 << COUNT_IGNORED_BITS];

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

static __always_inline struct count_owner owner_of(const struct cpu *cpu, struct task_struct *task,
						   __s32 root)
{
	struct count_owner owner = {};
	__u64 cgroup;

	if (!cpu->on)
		return owner;
	if ((count_by_cgroup || count_by_task) && !task->pid) {
		owner.flags = count_idle ? OWNER_COUNTED | OWNER_IDLE : 0;
		return owner;
	}
	cgroup = count_by_cgroup ? task_cgroup_id(task) : 0;
	owner.flags = flags_in(cgroup, root);
	if (!owner.flags)
		return owner;
	owner.cgroup = cgroup;
	if (count_by_task) {
		owner.thread = task->pid;
		owner.born = task->start_time;
	}
	return owner;
}

static __always_inline bool owns(const struct count_owner *owner, const struct cpu *cpu)
{
	return owner->flags == cpu->owner.flags && owner->cgroup == cpu->owner.cgroup &&
	       (!count_by_task ||
		(owner->thread == cpu->owner.thread && owner->born == cpu->owner.born));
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

/* At the start of its slice, because by the end of its last one a task has lost its numbers. */
static __always_inline void identify(struct cpu *cpu, struct task_struct *task, __s32 root)
{
	bool initial = pid_namespace_inode == INITIAL_PID_NAMESPACE;

	cpu->identity.process = task->tgid;
	cpu->identity.process_born = task->group_leader->start_time;
	cpu->identity.pid = initial ? task->tgid : task_pid(task);
	cpu->identity.tid = initial ? task->pid : task_tid(task);
	cpu->identity.root = root;
}

static __always_inline bool has_moves(const struct cpu *cpu)
{
	return count_by_cgroup && cpu->moves_read != *(volatile __u8 *)&cpu->moves_written;
}

static __always_inline void split_at_moves(void *ctx, struct cpu *cpu, bool switched)
{
	for (int i = 0; i < MAX_MOVES && has_moves(cpu); i++) {
		const struct move *move = &cpu->moves[cpu->moves_read % MAX_MOVES];

		if (cpu->on && move->task == cpu->task) {
			count_take_part(cpu, move, switched);
			charge(ctx, cpu, cpu->part);
			cpu->owner.cgroup = move->cgroup;
			cpu->owner.flags = flags_in(move->cgroup, cpu->root);
			if (count_by_task) {
				cpu->owner.thread = bpf_get_current_task_btf()->pid;
				cpu->owner.born = bpf_get_current_task_btf()->start_time;
			}
		}
		cpu->moves_read++;
	}
}

static __always_inline void end_slice(void *ctx, struct cpu *cpu, bool switched)
{
	__u64 now = bpf_ktime_get_ns();

	cpu->words[WORD_TIME] = now - cpu->since;
	cpu->since = now;
	read_pmu(cpu);
	split_at_moves(ctx, cpu, switched);
	charge(ctx, cpu, cpu->words);
	cpu->words[WORD_SWITCHES] = cpu->words[WORD_MINOR_FAULTS] = cpu->words[WORD_MAJOR_FAULTS] =
		0;
}

/* A CPU that missed an epoch was offline, so its slice is void. */
static __always_inline bool catch_up(struct cpu *cpu)
{
	if (cpu->epoch >= count_epoch)
		return false;
	cpu->epoch = count_epoch;
	cpu->owner.flags = 0;
	cpu->on = true;
	return true;
}

static __always_inline void begin_slice(struct cpu *cpu, const struct count_owner *owner,
					struct task_struct *task, __s32 root)
{
	cpu->owner = *owner;
	if (count_by_task && owner->flags)
		identify(cpu, task, root);
}

SEC("tp_btf/sched_switch")
int BPF_PROG(sbmon_count_switch, bool preempt, struct task_struct *prev, struct task_struct *next,
	     unsigned int prev_state)
{
	struct cpu *cpu = this_cpu();
	struct count_owner owner;
	bool switched, back;
	__s32 root;

	if (!cpu)
		return 0;
	/* perf lets go of a task before its last switch. */
	switched = !filter_by_task || !(prev_state & TASK_DEAD);
	cpu->words[WORD_SWITCHES] += switched;
	add_faults(cpu, prev);

	root = filter_root(next);
	back = catch_up(cpu);
	owner = owner_of(cpu, next, root);
	if (back || !owns(&owner, cpu) || has_moves(cpu)) {
		/* Newer kernels can preempt the program for exec, whose slice is half ended. */
		if (cpu->busy) {
			count_loss(SBMON_LOSS_TASKS);
		} else {
			end_slice(ctx, cpu, switched);
			begin_slice(cpu, &owner, next, root);
		}
	}
	cpu->task = next;
	cpu->root = root;
	mark_faults(cpu, next);
	return 0;
}

/* Ends the slice in the middle of the current task's turn. */
static __always_inline void settle(void *ctx, struct cpu *cpu, __u32 epoch, bool on)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct count_owner owner;

	add_faults(cpu, task);
	end_slice(ctx, cpu, false);
	cpu->epoch = epoch;
	cpu->on = on;
	cpu->task = task;
	/* No task leaves the filter, but a look-up fails if it interrupts another. */
	cpu->root = filter_root(task) ?: cpu->root;
	owner = owner_of(cpu, task, cpu->root);
	begin_slice(cpu, &owner, task, cpu->root);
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
	catch_up(cpu);
	settle(ctx, cpu, ctx->epoch, ctx->on);
	return 0;
}

/* The command joins the target here. */
SEC("tp_btf/sched_process_exec")
int BPF_PROG(sbmon_count_exec, struct task_struct *task)
{
	struct cpu *cpu = this_cpu();

	if (!cpu || !filter_root(task) || cpu->root || cpu->busy)
		return 0;
	set_busy(cpu, true);
	settle(ctx, cpu, cpu->epoch, cpu->on);
	set_busy(cpu, false);
	return 0;
}

struct mover {
	__u64 cgroup;
	int number; /* of the thread, or of the process if it is moved whole */
	bool whole;
};

/* Movers take turns under a lock of the kernel's, so each CPU's list has one writer. */
static long leave_move(__u32 index, struct mover *mover)
{
	__u32 zero = 0;
	struct cpu *cpu = bpf_map_lookup_percpu_elem(&sbmon_count_cpus, &zero, index);
	struct task_struct *task;
	struct move *move;

	if (!cpu)
		return 0;
	task = *(struct task_struct *volatile *)&cpu->task;
	if ((mover->whole ? BPF_CORE_READ(task, tgid) : BPF_CORE_READ(task, pid)) != mover->number)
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
	struct mover mover = { .cgroup = to->kn->id,
			       .number = whole_process ? task->tgid : task->pid,
			       .whole = whole_process };
	struct cpu *cpu = this_cpu();

	if (!cpu || !in_our_hierarchy(to))
		return 0;
	bpf_loop(count_nr_cpus, leave_move, &mover, 0);
	/* It moved itself. Interrupts are off here. */
	if (has_moves(cpu) && !cpu->busy)
		settle(ctx, cpu, cpu->epoch, cpu->on);
	return 0;
}
