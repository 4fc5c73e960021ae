/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What becomes of an account when the stack that it wanted has been sent, or
 * refused. The global functions are verified once, and not for each state and path.
 */
#ifndef BPF_PROFILE_STRIDE_BPF_H
#define BPF_PROFILE_STRIDE_BPF_H

#include "account.bpf.h"

/*
 * The stride grows with what has been sampled, so a brief run is precise, a
 * long one is cheap, and a busy thread leaves a quiet one its share.
 */
#define STRIDE_MAX 20000000ULL
#define STRIDES_IN_THREAD 64
#define STRIDES_IN_ALL 4096
/* Threads that start together run up a debt, which must not leave each with a single sample. */
#define STRIDE_YOUNG 500000000ULL

__u64 offcpu_sampled __weak;

static __always_inline __u64 choose_stride(const struct account *account, __u64 now)
{
	__u64 own = account->sampled / STRIDES_IN_THREAD, all = offcpu_sampled / STRIDES_IN_ALL;
	__u64 stride = own < all ? own : all, least = budget_stride(now);
	__u64 most = account->total / 2 > STRIDE_YOUNG ? account->total / 2 : STRIDE_YOUNG;

	stride = stride < STRIDE_MIN ? STRIDE_MIN : stride > STRIDE_MAX ? STRIDE_MAX : stride;
	if (least > most)
		least = most;
	return stride > least ? stride : least;
}

/* What the held candidate would stand for if its stride were closed now. */
static __always_inline __u64 account_covered(const struct account *account)
{
	return account->pooled < account->covered ? account->pooled : account->covered;
}

/* The period that the candidate that is due closes; 0 if it replaces the held one. */
static __always_inline __u64 account_closing(const struct account *account)
{
	return account->due && account->covered < account->next ? account_covered(account) : 0;
}

static __always_inline void close_stride(struct account *account, __u64 period, __u64 now)
{
	account->pooled -= period;
	account->sampled += period;
	account->emitted += period;
	__sync_fetch_and_add(&offcpu_sampled, period);
	budget_spend(1, now);
}

/* A reservoir that has seen S keeps its item until S / U, for a uniform U. */
static __noinline void draw_next(struct account *account, __u64 now)
{
	__u64 seen = account->pooled > account->first ? account->pooled : account->first;
	__u64 stride = choose_stride(account, now);

	account->covered = account->next = (seen << 16) / (random_below(1 << 16) + 1);
	if (account->next < stride)
		return;
	account->covered = seen > stride ? seen : stride;
	account->first = stride / FIRST_PART;
	account->next = account->covered + 1 + random_below(account->first);
}

/* The candidate that was due has been sent. */
__weak __noinline int account_hold(struct account *account, __u64 now)
{
	__u64 closing;

	if (!account)
		return 0;
	closing = account_closing(account);
	if (closing)
		close_stride(account, closing, now);
	account->due = 0;
	draw_next(account, now);
	return 0;
}

/* The held candidate's sample has been sent, and no other has taken its place. */
static __always_inline void account_release(struct account *account, __u64 now)
{
	close_stride(account, account_covered(account), now);
	account->covered = 0;
	account->first = STRIDE_MIN / FIRST_PART;
	account->next = account->pooled + random_below(account->first);
}

/*
 * The stack that was due cannot be taken. Returns whether time is left without one.
 * The held candidate must not stand in: that would favour what comes before a burst.
 */
__weak __noinline int account_refuse(struct account *account)
{
	bool lost;

	if (!account)
		return false;
	lost = account->pending;
	if (account->due && account->covered) {
		account->pooled -= account->due;
		account->covered = account->pooled ?: 1;
		lost = true;
	}
	if (account->due)
		account->next = account->pooled + 2 + random_below(account->due);
	account->pending = account->due = 0;
	return lost;
}

#endif
