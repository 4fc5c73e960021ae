/* SPDX-License-Identifier: GPL-2.0-only */
/* Sends a thread's waits, and at last its times. */
#ifndef BPF_PROFILE_SEND_BPF_H
#define BPF_PROFILE_SEND_BPF_H

#include "task.bpf.h"
#include "thread.bpf.h"

/* @task is not on a CPU. */
static __always_inline void copy_kernel_stack(struct slot *slot, struct task_struct *task)
{
	long size = bpf_get_task_stack(task, slot->data, KERNEL_STACK_MAX, 0);

	slot->message.kernel_size = size > 0 ? size : 0;
	slot->message.flags = 0;
	slot->switches = switches(task);
}

/* Moves the thread's pending periods into the message. */
static __always_inline void describe_wait(struct stack_message *message, struct thread *thread)
{
	set_head(&message->head, MESSAGE_WAIT, thread->pid, thread->tid, thread->since);
	for (int state = 0; state < THREAD_STATES; state++) {
		message->periods[state] = thread->accounts[state].pending;
		thread->accounts[state].pending = 0;
	}
	message->waker = thread->waker;
	message->flags |= thread->has_waker ? STACK_HAS_WAKER : 0;
	thread->has_pending = thread->has_waker = false;
}

static __always_inline void send_wait(struct slot *slot, struct thread *thread)
{
	if (!send_stack(slot)) {
		count_loss(SBMON_LOSS_STACKS);
		return;
	}
	for (int state = 0; state < THREAD_STATES; state++)
		thread->accounts[state].emitted += slot->message.periods[state];
}

static __noinline void send_times(struct task_struct *task, const struct thread *thread,
				  bool exited)
{
	struct times_message message = { .times = { thread->start, thread->since,
						    .exited = exited } };
	__u64 all = 0;

	for (int state = 0; state < THREAD_STATES; state++) {
		const struct account *account = &thread->accounts[state];

		all += account->total;
		message.times.spent[state] = account->total;
		message.unsampled[state] = account->unsampled;
		if (state != SBMON_RUNNING)
			message.lost[state] =
				account->total - account->emitted - account->unsampled;
	}
	set_head(&message.head, MESSAGE_TIMES, thread->pid, thread->tid, thread->since);
	bpf_core_read(message.times.comm, sizeof(message.times.comm), &fields(task)->comm);
	if (all && !send(&message, sizeof(message)))
		count_loss(SBMON_LOSS_TASKS);
}

/* After the end, states stand still, and whoever meets a thread first closes it. */
static __always_inline bool claim(struct thread *thread)
{
	return !__sync_lock_test_and_set(&thread->closed, 1);
}

#endif
