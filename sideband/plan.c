// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "plan.h"

static const struct {
	uint32_t mask;
	enum need need;
} needs[] = {
	{ EVENT_KINDS & ~(SBMON_FAILURE | SBMON_IDLE), NEED_RECORDS },
	{ SBMON_RECORD | SBMON_BPF_EVENTS | SBMON_TASK_EVENTS | SBMON_ADOPT | SBMON_MMAP |
		  SBMON_SAMPLE | SBMON_BPF_USAGE,
	  NEED_MEMBERS },
	{ SBMON_EXEC | SBMON_EXIT | SBMON_CGROUP_EVENTS, NEED_LIFECYCLE },
	{ SBMON_UNTARGETED, NEED_ALL_TASKS },
	{ SBMON_MMAP, NEED_MAPPINGS },
	{ SBMON_BPF_LOAD, NEED_PROG_DETAILS },
	{ SBMON_RECORD, NEED_PROG_CODE },
};

/* The kinds that a live run has only if it was asked for them before its start. */
static const struct optional_kind {
	enum sbmon_kind kind;
	int error;
	const char *name, *remedy;
} optional_kinds[] = {
	{ SBMON_MMAP, -EBUSY, "SBMON_MMAP", "subscribe to it" },
	{ SBMON_SAMPLE, -ENOTSUP, "SBMON_SAMPLE", "call sbmon_profile() or sbmon_add_event()" },
	{ SBMON_COUNTS, -ENOTSUP, "SBMON_COUNTS", "call sbmon_count()" },
	{ SBMON_TIMES, -ENOTSUP, "SBMON_TIMES", "call sbmon_profile() with SBMON_PROFILE_OFF_CPU" },
	{ SBMON_BPF_USAGE, -ENOTSUP, "SBMON_BPF_USAGE", "call sbmon_measure_bpf()" },
};

uint32_t needs_of(uint32_t mask)
{
	uint32_t sum = 0;

	for (size_t i = 0; i < ARRAY_SIZE(needs); i++)
		if (mask & needs[i].mask)
			sum |= needs[i].need;
	return sum;
}

void plan_init(struct plan *plan, const struct dispatch *dispatch)
{
	*plan = (struct plan){ .needs = needs_of(dispatch->subscribed), .kinds = EVENT_KINDS };
	for (size_t i = 0; i < ARRAY_SIZE(optional_kinds); i++)
		plan->kinds &= ~optional_kinds[i].kind;
}

int plan_check_late(const struct plan *plan, uint32_t mask)
{
	for (size_t i = 0; i < ARRAY_SIZE(optional_kinds); i++) {
		const struct optional_kind *each = &optional_kinds[i];

		if (mask & each->kind & ~plan->kinds)
			return fail(each->error, "this run has no %s: %s before sbmon_start()",
				    each->name, each->remedy);
	}
	return 0;
}

/* One callback may serve several kinds of run, so it is enough that one of its kinds can come. */
int plan_check(const struct plan *plan, const struct dispatch *dispatch)
{
	for (size_t i = 0; i < dispatch->count; i++) {
		const struct consumer *each = &dispatch->all[i];

		if (each->rank == RANK_DEFAULT && each->mask && !(each->mask & plan->kinds))
			return plan_check_late(plan, each->mask);
	}
	return 0;
}
