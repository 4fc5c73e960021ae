/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Decides which tasks and cgroups the target covers. The kernel's filter is a
 * copy: it inherits as we do, and learns of all else from SBMON_ADOPT.
 */
#ifndef CORE_TABLES_MEMBERS_H
#define CORE_TABLES_MEMBERS_H

#include "state.h"

/* Whether the target names @task, which may be NULL, or its cgroup. */
static inline bool members_has(const struct task *task)
{
	return task &&
	       (task->public.root || (task->public.cgroup && task->public.cgroup->targeted));
}

/* The flag for an event of the record in hand, given whether it concerns a member. */
static inline uint32_t members_flag(const struct state *state, bool member)
{
	const struct target *target = &state->target;

	return (member || target_is_all(target)) && target_has_cpu(target, state->cpu) ?
		       0 :
		       SBMON_UNTARGETED;
}

void members_inherit(struct state *state, struct task *child, const struct task *parent);
void members_consider_name(struct state *state, struct task *task);
void members_consider_exec(struct state *state, struct task *leader);

/* A scan ends. Only after the first do the target's ids mean anything. */
void members_consider_all(struct state *state, bool first);

/* RECORD_MEMBER: the kernel has followed forks that we lost. */
int members_restore(struct state *state, const struct record *record);

#endif
