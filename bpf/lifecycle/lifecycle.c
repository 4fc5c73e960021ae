// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "lifecycle.h"
#include "object/object.h"
#include "util.h"

#define PREFIX "sbmon_lifecycle_"
#define NEEDED_FOR (SBMON_EXEC | SBMON_EXIT | SBMON_CGROUP_EVENTS)

struct lifecycle {
	bool used, excused;
};

static const struct feature_ops lifecycle_ops;

int lifecycle_use(struct sbmon *mon)
{
	struct lifecycle *lifecycle = live_find_feature(mon, &lifecycle_ops);
	struct sbmon_bpf *skeleton;
	int error = object_use(mon, PREFIX, &skeleton);

	if (error)
		return error;
	skeleton->rodata->lifecycle_with_args = handle_opts(mon)->flags & SBMON_OPT_ARGS;
	skeleton->rodata->lifecycle_in_cgroup_namespace = live_hierarchy(mon)->in_namespace;
	bpf_program__set_autoload(skeleton->progs.sbmon_lifecycle_v1_rename, live_hierarchy(mon)->id);
	lifecycle->used = true;
	return 0;
}

static int lifecycle_prepare(struct sbmon *mon, void *self)
{
	uint32_t wanted = handle_wanted(mon);

	if (wanted & SBMON_MMAP)
		live_want_mappings(mon, false);
	return wanted & NEEDED_FOR ? lifecycle_use(mon) : 0;
}

static int lifecycle_load(struct sbmon *mon, void *self)
{
	struct lifecycle *lifecycle = self;
	int error = lifecycle->used ? object_load(mon) : 0;

	/* A cgroup's members cannot be followed without its moves. */
	if ((error == -EPERM || error == -ENOTSUP) &&
	    handle_opts(mon)->flags & SBMON_OPT_BPF_OPTIONAL &&
	    !handle_state(mon)->target.cgroups.count) {
		live_lacks_bpf(mon);
		lifecycle->used = false;
		lifecycle->excused = true;
		error = 0;
	}
	/* Without the records, only the new image's mappings tell a set-uid exec from an exit. */
	if (!lifecycle->used)
		live_want_mappings(mon, false);
	return error;
}

static int lifecycle_start(struct sbmon *mon, void *self)
{
	const struct lifecycle *lifecycle = self;
	struct record_mode mode = { .flags = MODE_LIFECYCLE };
	int error;

	if (!lifecycle->used)
		return 0;
	error = object_attach(mon, PREFIX);
	if (!error)
		live_note(mon, NULL, RECORD_MODE, &mode, sizeof(mode));
	return error;
}

static int lifecycle_subscribed(struct sbmon *mon, void *self)
{
	struct lifecycle *lifecycle = self;
	int error;

	if (lifecycle->used || lifecycle->excused || !(handle_wanted(mon) & NEEDED_FOR))
		return 0;
	error = lifecycle_use(mon) ?: lifecycle_start(mon, self);
	lifecycle->used = !error;
	/* Moves and removals have gone unseen so far. */
	if (!error)
		live_rescan(mon);
	return error;
}

static const struct feature_ops lifecycle_ops = {
	.prepare = lifecycle_prepare,
	.load = lifecycle_load,
	.start = lifecycle_start,
	.subscribed = lifecycle_subscribed,
	.release = free,
};

int lifecycle_add(struct sbmon *mon)
{
	struct lifecycle *lifecycle = calloc(1, sizeof(*lifecycle));

	return lifecycle ? live_add_feature(mon, &lifecycle_ops, lifecycle) : fail_no_memory();
}
