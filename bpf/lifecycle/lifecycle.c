// SPDX-License-Identifier: GPL-2.0-only
/* The producer for what perf's records lack: execs' paths, exit statuses and cgroup changes. */
#include "lifecycle.h"
#include "object/object.h"

#define PREFIX "sbmon_lifecycle_"

static bool is_needed(const struct plan *plan)
{
	return plan->needs & NEED_LIFECYCLE && !*plan->without_bpf;
}

static int plan(struct sbmon *mon, void *self, struct plan *plan)
{
	struct sbmon_bpf *skeleton;
	int error;

	if (!is_needed(plan))
		return 0;
	error = object_use(mon, PREFIX, &skeleton);
	if (error)
		return error;
	skeleton->rodata->lifecycle_with_args = mon->opts.flags & SBMON_OPT_ARGS;
	skeleton->rodata->lifecycle_in_cgroup_namespace = live_hierarchy(mon)->in_namespace;
	bpf_program__set_autoload(skeleton->progs.sbmon_lifecycle_v1_rename,
				  live_hierarchy(mon)->id);
	return 0;
}

static int start(struct sbmon *mon, void *self)
{
	struct record_mode mode = { .flags = MODE_LIFECYCLE };
	int error;

	if (!is_needed(live_plan(mon)))
		return 0;
	error = object_attach(mon, PREFIX);
	if (!error)
		emit_record(live_queue(mon), NULL, RECORD_MODE, &mode, sizeof(mode));
	return error;
}

static const struct producer_ops ops = {
	.plan = plan,
	.start = start,
	.late_needs = NEED_LIFECYCLE,
};

int lifecycle_add(struct sbmon *mon)
{
	return producer_add(mon, &ops, NULL);
}
