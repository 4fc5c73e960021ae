/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How much waiting time one sample must stand for, so that a busy target fills
 * neither the ring nor the file. It is 0 until the samples outrun their budget.
 */
#ifndef BPF_PROFILE_BUDGET_BPF_H
#define BPF_PROFILE_BUDGET_BPF_H

#include "stack.bpf.h"

/* The samples of this much time may come at once. */
#define BUDGET_BURST 1000000000ULL
/* Beyond that, the stride starts at about 1 ms, and doubles with each 134 ms of debt. */
#define DEBT_SHIFT 27
#define DEBT_STRIDE_SHIFT 20
#define DEBT_MAX (13ULL << DEBT_SHIFT)
/* A stack without room costs this many samples, so that the next burst is thinner. */
#define REFUSAL_COST 8
/* A wait of this length has its own sample under any load. */
#define ALWAYS_LONG 1000000000ULL

const volatile __u64 offcpu_threshold __weak;
/* The caller has chosen the threshold, so it rises only while the ring is filling up. */
const volatile bool offcpu_fixed_threshold __weak;
const volatile __u64 offcpu_sample_cost __weak; /* in ns */

/* When the samples so far will have been paid for. A lost update only makes one free. */
__u64 offcpu_paid_at __weak;

static __always_inline void budget_spend(__u64 samples, __u64 now)
{
	__u64 paid_at =
		(offcpu_paid_at > now ? offcpu_paid_at : now) + samples * offcpu_sample_cost;
	__u64 latest = now + BUDGET_BURST + DEBT_MAX;

	offcpu_paid_at = paid_at < latest ? paid_at : latest;
}

static __always_inline __u64 budget_stride(__u64 now)
{
	__s64 debt = (__s64)(offcpu_paid_at - now - BUDGET_BURST);
	__u64 one = 1ULL << DEBT_SHIFT;

	if (debt <= 0)
		return 0;
	if (debt > (__s64)DEBT_MAX)
		debt = DEBT_MAX;
	return (one + debt % one) << (debt >> DEBT_SHIFT) >> (DEBT_SHIFT - DEBT_STRIDE_SHIFT);
}

static __always_inline bool ring_is_tight(void)
{
	return profile_backlog || ring_used() >= profile_room / 2;
}

/* From which length a wait has its own sample just now. */
__weak __noinline __u64 budget_threshold(__u64 now)
{
	__u64 raised = offcpu_fixed_threshold ? 0 : budget_stride(now);

	if (profile_end)
		return offcpu_threshold;
	if (raised > ALWAYS_LONG || ring_is_tight())
		raised = ALWAYS_LONG;
	return raised > offcpu_threshold ? raised : offcpu_threshold;
}

#endif
