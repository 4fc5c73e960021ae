/* SPDX-License-Identifier: GPL-2.0-only */
/* What is kept for each thread of the target, and how its time is charged. */
#ifndef BPF_PROFILE_THREAD_BPF_H
#define BPF_PROFILE_THREAD_BPF_H

#include "account.bpf.h"

/* Beside enum sbmon_state: not in the target just now, or not looked at yet. */
#define OUTSIDE THREAD_STATES

/* Each state but the first, SBMON_RUNNING, has an account. */
#define ACCOUNT(thread, state) (&(thread)->accounts[(state)-1])

struct thread {
	__u64 since; /* when it entered its state */
	__u64 left;  /* when it was moved out of the target since then; else 0 */
	__u64 ran;   /* the kernel's count of its time on a CPU, as of its last switch-out */
	__u64 slept; /* the sleep before the present wait for a CPU */
	__u32 state;
	__u32 closed;	  /* its times have been sent */
	bool has_pending; /* some account wants the stack of the last wait */
	bool has_waker;
	bool slept_uninterruptibly;
	__s32 pid, tid;
	__u64 start;
	__u64 running;
	struct account accounts[THREAD_STATES - 1];
	struct record_waker waker;
};

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct thread);
} sbmon_offcpu_threads __weak SEC(".maps");

static __always_inline struct thread *find_thread(struct task_struct *task)
{
	return find_storage(&sbmon_offcpu_threads, task);
}

static __always_inline bool is_blocked(const struct thread *thread)
{
	return thread->state == SBMON_INTERRUPTIBLE || thread->state == SBMON_UNINTERRUPTIBLE;
}

static __always_inline struct account *sleep_account(struct thread *thread)
{
	return thread->slept_uninterruptibly ? ACCOUNT(thread, SBMON_UNINTERRUPTIBLE) :
					       ACCOUNT(thread, SBMON_INTERRUPTIBLE);
}

/* Ends the present state. Returns how much of it was inside the target. */
static __always_inline __u64 end_state(struct thread *thread, __u64 now)
{
	__u64 end = filter_by_cgroup && thread->left ? thread->left : now, since = thread->since;

	if (now > since)
		thread->since = now;
	return end > since ? end - since : 0;
}

/* A blocked thread is woken. The sleep is charged when the thread gets a CPU. */
static __always_inline void end_sleep(struct thread *thread, __u64 now)
{
	thread->slept = end_state(thread, now);
	thread->slept_uninterruptibly = thread->state == SBMON_UNINTERRUPTIBLE;
}

/* Charges the time since the last change to the state @spent. */
__weak __noinline int charge_state(struct thread *thread, __u64 spent, __u64 now)
{
	__u64 length, slept, threshold = offcpu_threshold;

	if (!thread)
		return 0;
	length = end_state(thread, now);
	slept = thread->slept;
	if (spent == SBMON_RUNNING) {
		thread->running += length;
		length = 0;
	}
	if (slept + length >= threshold)
		threshold = budget_threshold(now);
	else if (slept)
		thread->has_waker = false;
	if (slept) {
		thread->has_pending |=
			account_add(sleep_account(thread), slept, slept + length >= threshold);
		thread->slept = 0;
	}
	/* A sleep and the wait for a CPU after it count together if neither is long by itself. */
	if (slept >= threshold)
		slept = 0;
	spent--;
	barrier_var(spent);
	if (spent < THREAD_STATES - 1 && length)
		thread->has_pending |=
			account_add(&thread->accounts[spent], length, slept + length >= threshold);
	return 0;
}

#endif
