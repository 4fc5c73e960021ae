/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Each part of a run says what it needs: a consumer by the kinds that it
 * subscribes to, and a producer in its plan hook. The plan is the sum.
 */
#ifndef SIDEBAND_PLAN_H
#define SIDEBAND_PLAN_H

#include "dispatch.h"

enum need {
	NEED_RECORDS = 1 << 0,	    /* a replay decodes its records, and does not only count them */
	NEED_MEMBERS = 1 << 1,	    /* the tables know exactly which tasks the target covers */
	NEED_LIFECYCLE = 1 << 2,    /* the tracepoints of execs, exits and cgroups */
	NEED_ALL_TASKS = 1 << 3,    /* a scan of the tasks that cannot be in the target too */
	NEED_MAPPINGS = 1 << 4,	    /* MMAP2 records */
	NEED_BUILD_IDS = 1 << 5,    /* in those */
	NEED_PROG_DETAILS = 1 << 6, /* of each BPF program, before it can be unloaded */
	NEED_PROG_CODE = 1 << 7,    /* and its code, for a dump */
	NEED_FEW_WAKEUPS = 1 << 8,  /* as they disturb what is being measured */
	NEED_BPF = 1 << 9,	    /* SBMON_OPT_BPF_OPTIONAL does not apply */
	NEED_NEW_CGROUPS = 1 << 10, /* in the kernel's filter, from their creation on */
};

struct plan {
	uint32_t needs;
	uint32_t kinds;		      /* of event that the run can deliver */
	bool defers_mappings;	      /* in its dumps: see symbols/deferred.h */
	char without_bpf[ERROR_SIZE]; /* why it has no BPF programs; else empty */
};

/* What a subscription to @mask needs. */
uint32_t needs_of(uint32_t mask);

/* Starts with the needs of the subscriptions. The producers add theirs, and their kinds. */
void plan_init(struct plan *plan, const struct dispatch *dispatch);

/* Fails if a subscription could never be called. */
int plan_check(const struct plan *plan, const struct dispatch *dispatch);

/* Fails unless a run that has started can deliver each kind of @mask. */
int plan_check_late(const struct plan *plan, uint32_t mask);

#endif
