// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows each thread from state to state.
 *
 * A thread's stack does not change while it waits. So it is taken when the
 * wait is over and its length is known, and most switches need none. The
 * kernel's part can be walked at the switch. The user's part can be read only
 * from the thread itself, just after the switch: that is finish_wait().
 */
#include "send.bpf.h"
#include "walk.bpf.h"

/* Those of a tracepoint's program and of its callers, on top of a stack that it takes. */
#define TRACING_FRAMES 3

/* Before Linux 6.16 no tracepoint follows a switch, so an irq_work is queued during it. */
const volatile bool offcpu_use_irq_work;

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__type(key, __u32);
	__type(value, __u32);
} sbmon_offcpu_irq_events SEC(".maps");

/* A thread cannot leave a target of tasks, but it can leave a cgroup or a CPU. */
static __always_inline void enter(struct thread *thread, struct task_struct *task, __u32 state)
{
	bool inside = profile_has_cpu(bpf_get_smp_processor_id()) &&
		      (!filter_by_cgroup || filter_has_task(task));

	thread->state = inside ? state : OUTSIDE;
	thread->left = 0;
}

static __noinline void await_resume(void *ctx, struct task_struct *task, struct thread *thread)
{
	struct slot *slot = find_slot(SLOT_WAIT(bpf_get_smp_processor_id()));
	__u32 nothing = 0;

	if (!slot)
		return;
	if (!profile_end && ring_used() >= profile_room) {
		budget_spend(REFUSAL_COST, thread->since);
		give_up_stack(thread);
		return;
	}
	copy_kernel_stack(slot, task);
	slot->task = task->pid;
	if (offcpu_use_irq_work)
		bpf_perf_event_output(ctx, &sbmon_offcpu_irq_events, BPF_F_CURRENT_CPU, &nothing,
				      sizeof(nothing));
}

/* @task is the current one, and its kernel stack is in the slot. */
static __noinline void finish_wait(struct slot *slot, struct task_struct *task,
				   struct thread *thread)
{
	__u64 end = profile_end;

	if (end && !claim(thread))
		return;
	if (end)
		charge_state(thread, thread->state, end);
	if (thread->has_pending && ring_used() < profile_room + RING_RESERVE / 2) {
		take_user_stack(slot, SLOT_WAIT(bpf_get_smp_processor_id()), task);
		send_wait(slot, thread);
	}
	if (thread->has_pending)
		give_up_stack(thread);
	if (end) {
		close_strides(thread);
		send_times(task, thread, false);
	}
}

static __always_inline void resume(struct task_struct *task, struct thread *thread)
{
	struct slot *slot = find_slot(SLOT_WAIT(bpf_get_smp_processor_id()));

	if (slot && slot->task == (__u64)task->pid && slot->switches == switches(task)) {
		slot->task = 0;
		finish_wait(slot, task, thread);
	}
}

static __always_inline bool is_waiting(const struct thread *thread)
{
	return thread->state != SBMON_RUNNING && thread->state != OUTSIDE;
}

/* Some kernels leave out a switch now and then. This is in time to make up for it. */
static __noinline void catch_up(void *ctx, struct task_struct *task, struct thread *thread)
{
	struct slot *slot = find_slot(SLOT_WAIT(bpf_get_smp_processor_id()));
	long size;

	charge_state(thread, thread->state, bpf_ktime_get_ns());
	enter(thread, task, SBMON_RUNNING);
	if (!slot || !thread->has_pending)
		return;
	size = bpf_get_stack(ctx, slot->data, KERNEL_STACK_MAX, TRACING_FRAMES);
	slot->message.kernel_size = size > 0 ? size : 0;
	slot->message.flags = 0;
	slot->task = task->pid;
	slot->switches = switches(task);
}

SEC("tp_btf/sched_exit_tp")
int sbmon_offcpu_resume(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread *thread = find_thread(task);

	if (!thread || thread->closed)
		return 0;
	if (is_waiting(thread) && !profile_end)
		catch_up(ctx, task, thread);
	if (thread->has_pending || profile_end)
		resume(task, thread);
	return 0;
}

SEC("tp_btf/" ARCH_IRQ_WORK)
int sbmon_offcpu_irq_work(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread *thread = find_thread(task);

	if (thread)
		resume(task, thread);
	return 0;
}

/* If its switch-in went unseen, the kernel's own count @ran tells about when that was. */
__noinline int offcpu_charge_odd_slice(struct thread *thread, __u64 ran, __u64 now)
{
	if (!thread)
		return 0;
	if (is_waiting(thread) && ran - thread->ran < now - thread->since)
		charge_state(thread, thread->state, now - (ran - thread->ran));
	charge_state(thread, thread->state == OUTSIDE ? OUTSIDE : SBMON_RUNNING, now);
	/* It has run on, so the stack is no longer that of the wait. */
	if (thread->has_pending)
		give_up_stack(thread);
	return 0;
}

static __always_inline void charge_slice(struct thread *thread, struct task_struct *task, __u64 now)
{
	__u64 ran = fields(task)->se.sum_exec_runtime;

	if (thread->state == SBMON_RUNNING && !thread->has_pending)
		thread->running += end_state(thread, now);
	else
		offcpu_charge_odd_slice(thread, ran, now);
	thread->ran = ran;
}

SEC("tp_btf/sched_switch")
int BPF_PROG(sbmon_offcpu_switch, bool preempted, struct task_struct *prev,
	     struct task_struct *next, unsigned int prev_state)
{
	struct thread *leaving = find_thread(prev), *coming = find_thread(next);
	__u64 now;

	/* The compiler would OR the two pointers, which older verifiers refuse. */
	if (!leaving) {
		barrier_var(coming);
		if (!coming)
			return 0;
	}
	/* The clock comes first, so that no thread's time passes the end. */
	now = bpf_ktime_get_ns();
	if (profile_end) {
		if (coming && !coming->closed && is_waiting(coming))
			await_resume(ctx, next, coming);
		return 0;
	}

	if (leaving && !leaving->closed) {
		/* A pending signal turns a thread back on its way to sleep. */
		bool runnable = preempted || !prev_state || !fields(prev)->__state;

		charge_slice(leaving, prev, now);
		enter(leaving, prev, runnable ? SBMON_RUNNABLE : blocked_state(prev_state));
		leaving->has_waker = false;
	}
	if (coming && !coming->closed) {
		charge_state(coming, coming->state, now);
		enter(coming, next, SBMON_RUNNING);
		if (coming->has_pending)
			await_resume(ctx, next, coming);
	}
	return 0;
}

SEC("tp_btf/sched_wakeup")
int BPF_PROG(sbmon_offcpu_wakeup, struct task_struct *task)
{
	struct thread *thread = find_thread(task);
	__u64 now;

	if (!thread || !is_blocked(thread))
		return 0;
	now = bpf_ktime_get_ns();
	if (profile_end)
		return 0;
	end_sleep(thread, now);
	thread->state = SBMON_RUNNABLE;
	return 0;
}
