/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One thread's waits in one state, and which of them get a stack.
 *
 * A long wait has its own sample. Short ones are added up, and the sum is cut
 * into strides. Reservoir sampling picks one instant of each stride: the wait at
 * that instant is the candidate, whose stack user space holds until the stride is
 * closed. So each call site's share is unbiased wherever the thread happens to end.
 */
#ifndef BPF_PROFILE_ACCOUNT_BPF_H
#define BPF_PROFILE_ACCOUNT_BPF_H

#include "budget.bpf.h"

#define STRIDE_MIN 100000ULL
/* A stride's first candidate comes from this part of it, which saves replacing the earliest. */
#define FIRST_PART 4

struct account {
	__u64 total;
	__u64 pooled;  /* in short waits, since the last stride was closed */
	__u64 next;    /* where in that the next candidate lies */
	__u64 covered; /* how much of it the held candidate may stand for; 0 if there is none */
	__u64 sampled; /* in the closed strides */
	__u64 pending; /* the period of a long wait's sample that is due */
	__u64 emitted; /* the periods of all that were sent */
	__u32 first;   /* the length of this stride's first part */
	__u32 due;     /* the length of a wait that is to be the candidate; else 0 */
};

static __always_inline __u64 random_below(__u32 limit)
{
	return (__u64)bpf_get_prandom_u32() * limit >> 32;
}

static __always_inline void account_begin(struct account *account)
{
	*account = (struct account){ .first = STRIDE_MIN / FIRST_PART,
				     .next = random_below(STRIDE_MIN / FIRST_PART) };
}

/* Returns whether the wait needs its stack. */
static __always_inline bool account_add(struct account *account, __u64 length, bool is_long)
{
	account->total += length;
	if (is_long) {
		account->pending += length;
		return true;
	}
	account->pooled += length;
	if (account->pooled <= account->next)
		return false;
	account->due = length > ~0U ? ~0U : length;
	return true;
}

#endif
