// SPDX-License-Identifier: GPL-2.0-only
/* Begins and ends the following of each thread. Its storage is never made during a switch. */
#include "send.bpf.h"

/* An address space that is still locked so long after the end may stay so for ever. */
#define LOCK_PATIENCE 700000000ULL

/* The walk has left threads for the next one, for want of room or of a lock. */
bool offcpu_unfinished, offcpu_awaits_lock;

/* It keeps its state until its next switch, which is when its wait can have a stack. */
static __always_inline void follow_move(struct thread *thread, struct task_struct *task)
{
	__u64 now = bpf_ktime_get_ns(), left = thread->left;

	if (!filter_has_task(task)) {
		thread->left = left ?: now;
	} else if (left) {
		thread->since = thread->since < left ? thread->since + (now - left) : now;
		thread->left = 0;
	}
}

static __always_inline void begin_thread(struct thread *thread, struct task_struct *task, __u64 now)
{
	thread->pid = task_pid(task);
	thread->tid = task_tid(task);
	thread->start = thread->since = now;
	thread->running = 0;
	for_each_wait_state(state)
		account_begin(ACCOUNT(thread, state));
}

static __always_inline struct thread *add_thread(struct task_struct *task)
{
	struct thread blank = { .state = OUTSIDE }, *thread;

	begin_thread(&blank, task, bpf_ktime_get_ns());
	thread = bpf_task_storage_get(&sbmon_offcpu_threads, task, &blank,
				      BPF_LOCAL_STORAGE_GET_F_CREATE);
	return thread ?: find_thread(task);
}

/* Starts to follow a thread of the target, from the state that it is in. */
static __noinline bool open_thread(struct task_struct *task, bool newborn)
{
	struct thread *thread = find_thread(task);
	bool added = !thread;
	__u32 state;

	if (!profile_begun || profile_end)
		return false;
	if (thread && thread->state != OUTSIDE) {
		if (filter_by_cgroup)
			follow_move(thread, task);
		return false;
	}
	if (task->flags & PF_EXITING || !filter_has_task(task) || !task_tid(task))
		return false;
	thread = thread ?: add_thread(task);
	if (!thread) {
		count_loss(SBMON_LOSS_TASKS);
		return false;
	}
	if (!profile_has_cpu(fields(task)->thread_info.cpu))
		return added;

	state = fields(task)->__state;
	if (newborn)
		state = SBMON_RUNNABLE;
	else if (state)
		state = blocked_state(state);
	else
		state = is_on_cpu(task) ? SBMON_RUNNING : SBMON_RUNNABLE;
	thread->ran = fields(task)->se.sum_exec_runtime;
	if (!added)
		thread->since = bpf_ktime_get_ns();
	/* If a switch has come first, it knows better. */
	__sync_val_compare_and_swap(&thread->state, OUTSIDE, state);
	return true;
}

SEC("tp_btf/task_newtask")
int BPF_PROG(sbmon_offcpu_fork, struct task_struct *child)
{
	open_thread(child, true);
	return 0;
}

/* Samples are due under the name, and before an exec with the mappings, that they were taken with.
 */
SEC("tp_btf/task_rename")
int BPF_PROG(sbmon_offcpu_rename, struct task_struct *task)
{
	struct thread *thread = find_thread(task);

	if (thread && !profile_end && task->pid == (__s32)bpf_get_current_pid_tgid())
		close_strides(thread);
	if (filter_by_name)
		open_thread(task, false);
	return 0;
}

/* A command joins the target here, and a second thread goes on under the first one's id. */
SEC("tp_btf/sched_process_exec")
int BPF_PROG(sbmon_offcpu_exec, struct task_struct *task)
{
	struct thread *thread = find_thread(task);
	__u64 now = bpf_ktime_get_ns();

	if (thread && thread->tid != thread->pid && !profile_end) {
		charge_state(thread, thread->state, now);
		send_times(task, thread, true);
		begin_thread(thread, task, now);
	}
	open_thread(task, false);
	return 0;
}

SEC("tp_btf/cgroup_attach_task")
int BPF_PROG(sbmon_offcpu_move, struct cgroup *to, const char *path, struct task_struct *task)
{
	open_thread(task, false);
	return 0;
}

/* Its last switch would be too late: by then its parent may have ended the run. */
SEC("tp_btf/sched_process_exit")
int BPF_PROG(sbmon_offcpu_exit, struct task_struct *task)
{
	struct thread *thread = find_thread(task);
	__u64 end = profile_end;

	if (!thread || !claim(thread))
		return 0;
	/* First, so that they are dated before the kernel's record of the exit. */
	close_strides(thread);
	charge_state(thread, thread->state, end ?: bpf_ktime_get_ns());
	send_times(task, thread, !end);
	return 0;
}

/* Writes a word for each thread that it adds. */
SEC("iter/task")
int sbmon_offcpu_open(struct bpf_iter__task *ctx)
{
	struct task_struct *task = ctx->task;
	__u64 word = 0;

	if (task && open_thread(task, false))
		bpf_seq_write(ctx->meta->seq, &word, sizeof(word));
	return 0;
}

/* The run has ended. This is how a thread that never woke gets its stack. */
SEC("iter.s/task")
int sbmon_offcpu_close(struct bpf_iter__task *ctx)
{
	struct slot *slot = find_slot(SLOT_WALK);
	struct task_struct *task = ctx->task;
	struct thread *thread;
	__u64 size;
	bool locked;

	if (!task || !slot)
		return 0;
	thread = find_thread(task);
	if (!thread || thread->closed)
		return 0;
	if (ring_used() >= profile_room + RING_RESERVE / 4) {
		offcpu_unfinished = true;
		return 0;
	}

	locked = is_mm_locked(task);
	if (locked && bpf_ktime_get_ns() - profile_end < LOCK_PATIENCE) {
		offcpu_unfinished = offcpu_awaits_lock = true;
		return 0;
	}

	/* A thread that wakes meanwhile claims itself before it runs on, so this copy is sound. */
	copy_kernel_stack(slot, task);
	size = copy_registers(slot, task);
	if (size && !locked) {
		copy_stack(slot, size, task);
	} else if (size) {
		slot->message.flags |= STACK_USER_LOST;
		count_loss(SBMON_LOSS_STACKS);
	}
	if (!claim(thread))
		return 0;
	charge_state(thread, thread->state, profile_end);
	if (thread->has_pending)
		send_wait(slot, thread);
	close_strides(thread);
	send_times(task, thread, false);
	return 0;
}
