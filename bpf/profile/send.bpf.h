/* SPDX-License-Identifier: GPL-2.0-only */
/* Sends a thread's waits, and at last its times. */
#ifndef BPF_PROFILE_SEND_BPF_H
#define BPF_PROFILE_SEND_BPF_H

#include "stride.bpf.h"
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

/* Time that is left without a stack will be sent at the thread's end. */
__weak __noinline int give_up_stack(struct thread *thread)
{
	int lost = 0;

	if (!thread)
		return 0;
	for_each_wait_state(state)
		lost |= account_refuse(ACCOUNT(thread, state));
	thread->has_pending = false;
	if (lost)
		count_loss(SBMON_LOSS_STACKS);
	return 0;
}

static __always_inline void describe_wait(struct stack_message *message, struct thread *thread)
{
	set_head(&message->head, MESSAGE_WAIT, thread->pid, thread->tid, thread->since);
	message->periods[SBMON_RUNNING] = 0;
	for_each_wait_state(state) {
		const struct account *account = ACCOUNT(thread, state);

		message->periods[state] = account->pending;
		message->closed[state] = account_closing(account);
		message->flags |= account->due ? STACK_CANDIDATE(state) : 0;
	}
	message->waker = thread->waker;
	message->flags |= thread->has_waker ? STACK_HAS_WAKER : 0;
}

/* The slot has the stack of the thread's last wait. */
static __noinline void send_wait(struct slot *slot, struct thread *thread)
{
	describe_wait(&slot->message, thread);
	if (!send_stack(slot)) {
		give_up_stack(thread);
		return;
	}
	for_each_wait_state(state) {
		struct account *account = ACCOUNT(thread, state);

		if (account->pending && !offcpu_fixed_threshold)
			budget_spend(1, thread->since);
		account->emitted += account->pending;
		account->pending = 0;
		if (account->due)
			account_hold(account, thread->since);
	}
	thread->has_pending = thread->has_waker = false;
}

/* Turns the held candidates into samples, dated at the thread's last change of state. */
static __noinline void close_strides(struct thread *thread)
{
	struct close_message message = {};
	__u64 all = 0;

	for_each_wait_state(state)
		all += message.closed[state] = account_covered(ACCOUNT(thread, state));
	set_head(&message.head, MESSAGE_CLOSE, thread->pid, thread->tid, thread->since);
	if (!all || !send(&message, sizeof(message)))
		return;
	for_each_wait_state(state)
		if (message.closed[state])
			account_release(ACCOUNT(thread, state), thread->since);
}

static __noinline void send_times(struct task_struct *task, const struct thread *thread,
				  bool exited)
{
	struct times_message message = { .times = { thread->start, thread->since,
						    .exited = exited } };
	__u64 all = message.times.spent[SBMON_RUNNING] = thread->running;

	for_each_wait_state(state) {
		const struct account *account = ACCOUNT(thread, state);

		all += account->total;
		message.times.spent[state] = account->total;
		message.unsampled[state] = account->pooled;
		message.lost[state] = account->total - account->emitted - account->pooled;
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
