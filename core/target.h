/* SPDX-License-Identifier: GPL-2.0-only */
/* The target as the user named it. Which tasks it covers is kept in the tables. */
#ifndef CORE_TARGET_H
#define CORE_TARGET_H

#include <sbmon/sbmon.h>

#include "list.h"
#include "pattern.h"
#include "record.h"

struct target {
	struct numbers pids, tids, cpus;
	struct patterns cgroups, comm;
	uint32_t flags;	     /* enum sbmon_target_flag */
	int32_t command_pid; /* joins at its exec; 0 if the command is not the target */
};

int target_parse(struct target *target, const struct sbmon_target *spec);
void target_release(struct target *target);

/* A target travels in a record, so that a replay applies the same one. */
int target_to_record(const struct sbmon_target *spec, struct record_target **body, size_t *size);
int target_from_record(struct target *target, const struct record *record);

/* Whether it names tasks by id, name or descent. */
static inline bool target_has_tasks(const struct target *target)
{
	return target->pids.count || target->tids.count || target->comm.count ||
	       target->command_pid;
}

/* Whether it names tasks by id alone, so that it can run out of members. */
static inline bool target_is_ids(const struct target *target)
{
	return target_has_tasks(target) && !target->comm.count && !target->cgroups.count;
}

static inline bool target_inherits(const struct target *target)
{
	return !(target->flags & SBMON_TARGET_NO_INHERIT);
}

/* Whether it covers every task, on the CPUs that it covers. */
static inline bool target_is_all(const struct target *target)
{
	return !target_has_tasks(target) && !target->cgroups.count;
}

static inline bool target_has_cpu(const struct target *target, int32_t cpu)
{
	return !target->cpus.count || cpu < 0 || numbers_has(&target->cpus, cpu);
}

#endif
