// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "command.h"
#include "losses.h"

static const char *const meanings[LOSS_CAUSES] = {
	[SBMON_LOSS_RECORDS] =
		"records were lost, so samples, names or brief cgroups may be missing: raise -m",
	[SBMON_LOSS_MEMORY] = "records were dropped for want of memory, so figures may be too low",
	[SBMON_LOSS_TASKS] = "times a task could not be tracked, so figures may be too low",
	[SBMON_LOSS_CGROUPS] = "times a cgroup could not be tracked, so its figures may be off",
	[SBMON_LOSS_STACKS] =
		"samples have their time but not their whole stack: a ring was full (raise -m), or a binary was slow to read",
	[SBMON_LOSS_CPUS] = "times a CPU was online and unwatched, so figures may be too low",
	[LOSS_UNKNOWN] = "losses have a cause that this sbmon does not know: upgrade it",
};

static int on_lost(const struct sbmon_event *event, void *context)
{
	struct losses *losses = context;

	losses->by_cause[loss_index(event->lost->cause)] += event->lost->count;
	return 0;
}

int losses_subscribe(struct losses *losses, struct sbmon *mon)
{
	return sbmon_subscribe(mon, SBMON_LOST, on_lost, losses);
}

void losses_warn(struct losses *losses)
{
	for (size_t cause = 0; cause < LOSS_CAUSES; cause++)
		if (losses->by_cause[cause])
			complain("warning: %" PRIu64 " %s", losses->by_cause[cause],
				 meanings[cause]);
	*losses = (struct losses){};
}
