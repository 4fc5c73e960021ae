/* SPDX-License-Identifier: GPL-2.0-only */
/* For commands whose output has no place for what was lost. */
#ifndef TOOLS_LOSSES_H
#define TOOLS_LOSSES_H

#include <sbmon/sbmon.h>

/* Causes from a later release share the last place. */
#define LOSS_UNKNOWN (SBMON_LOSS_CPUS + 1)
#define LOSS_CAUSES (LOSS_UNKNOWN + 1)

static inline size_t loss_index(enum sbmon_loss cause)
{
	return cause < LOSS_UNKNOWN ? cause : LOSS_UNKNOWN;
}

struct losses {
	uint64_t by_cause[LOSS_CAUSES];
};

/* As sbmon_subscribe(). */
int losses_subscribe(struct losses *losses, struct sbmon *mon);

/* Warns of what was lost since the last call. For callbacks, and for after the run. */
void losses_warn(struct losses *losses);

#endif
