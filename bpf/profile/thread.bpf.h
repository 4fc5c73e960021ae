/* SPDX-License-Identifier: GPL-2.0-only */
/* What is kept for each thread of the target, and which of its waits get a stack. */
#ifndef BPF_PROFILE_THREAD_BPF_H
#define BPF_PROFILE_THREAD_BPF_H

#include "stack.bpf.h"

/* Beside enum sbmon_state: not in the target just now, or not looked at yet. */
#define OUTSIDE THREAD_STATES

/*
 * The time in short waits from one sample to the next. It grows with what has
 * been sampled, so a brief run is precise, a long one is cheap, and a busy
 * thread leaves a quiet one its share.
 */
#define STRIDE_MIN 100000ULL
#define STRIDE_MAX 20000000ULL
#define STRIDES_IN_THREAD 64
#define STRIDES_IN_ALL 4096

struct account {
	__u64 total;
	__u64 unsampled; /* in short waits, since the last sampling point */
	__u64 next;	 /* where in that the next point lies */
	__u64 sampled;	 /* in short waits, before the last point */
	__u64 pending;	 /* the period of the sample that is due */
	__u64 emitted;	 /* the periods of those that were sent */
};

struct thread {
	__u64 since; /* when it entered its state */
	__u64 left;  /* when it was moved out of the target since then; else 0 */
	__u64 ran;   /* the kernel's count of its time on a CPU, as of its last switch-out */
	__u64 slept; /* a short sleep that may yet prove long, with the wait for a CPU */
	__u32 state;
	__u32 closed;	  /* its times have been sent */
	bool has_pending; /* some account has a pending period */
	bool has_waker;
	bool slept_uninterruptibly;
	__s32 pid, tid;
	__u64 start;
	struct account accounts[THREAD_STATES];
	struct record_waker waker;
};

const volatile __u64 offcpu_threshold __weak;
__u64 offcpu_sampled __weak;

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

/* The time will be sent at the thread's end, without a stack. */
static __always_inline void give_up_stack(struct thread *thread)
{
	if (!thread->has_pending)
		return;
	for (int state = 0; state < THREAD_STATES; state++)
		thread->accounts[state].pending = 0;
	thread->has_pending = false;
	count_loss(SBMON_LOSS_STACKS);
}

/* From half to one and a half times the mean, so that no rhythm of the program's can match it. */
static __always_inline __u64 draw_stride(const struct account *account)
{
	__u64 own = account->sampled / STRIDES_IN_THREAD, all = offcpu_sampled / STRIDES_IN_ALL;
	__u64 mean = own < all ? own : all;

	mean = mean < STRIDE_MIN ? STRIDE_MIN : mean > STRIDE_MAX ? STRIDE_MAX : mean;
	return mean / 2 + bpf_get_prandom_u32() % mean;
}

/*
 * A short wait that holds a sampling point stands for all time up to its last
 * one. The rest is carried over: to round up would favour the longer waits.
 */
static __noinline __u64 sample_short_waits(struct account *account)
{
	__u64 stride = draw_stride(account);
	__u64 rest = (account->unsampled - account->next) % stride;
	__u64 period = account->unsampled - rest;

	account->unsampled = rest;
	account->next = stride;
	account->sampled += period;
	__sync_fetch_and_add(&offcpu_sampled, period);
	return period;
}

static __always_inline void add_wait(struct thread *thread, struct account *account, __u64 length,
				     bool is_long)
{
	account->total += length;
	if (!is_long) {
		account->unsampled += length;
		if (account->unsampled <= account->next)
			return;
		length = sample_short_waits(account);
	}
	account->pending += length;
	thread->has_pending = true;
}

static __always_inline struct account *sleep_account(struct thread *thread)
{
	return thread->slept_uninterruptibly ? &thread->accounts[SBMON_UNINTERRUPTIBLE] :
					       &thread->accounts[SBMON_INTERRUPTIBLE];
}

/* Ends the present state. Returns how much of it was inside the target. */
static __always_inline __u64 end_state(struct thread *thread, __u64 now)
{
	__u64 end = filter_by_cgroup && thread->left ? thread->left : now, since = thread->since;

	if (now > since)
		thread->since = now;
	return end > since ? end - since : 0;
}

/* A blocked thread is woken. */
static __always_inline void charge_sleep(struct thread *thread, __u64 now)
{
	__u64 length = end_state(thread, now);

	thread->slept_uninterruptibly = thread->state == SBMON_UNINTERRUPTIBLE;
	if (length >= offcpu_threshold)
		add_wait(thread, sleep_account(thread), length, true);
	else
		thread->slept = length;
}

/* Charges the time since the last change to the state @spent. */
static __always_inline void charge_state(struct thread *thread, __u64 spent, __u64 now)
{
	__u64 length = end_state(thread, now), slept = thread->slept;
	bool is_long = spent != SBMON_RUNNING && slept + length >= offcpu_threshold;

	if (slept) {
		add_wait(thread, sleep_account(thread), slept, is_long);
		thread->has_waker &= is_long;
		thread->slept = 0;
	}
	barrier_var(spent);
	if (spent == SBMON_RUNNING)
		thread->accounts[SBMON_RUNNING].total += length;
	else if (spent < THREAD_STATES && length)
		add_wait(thread, &thread->accounts[spent], length, is_long);
}

#endif
