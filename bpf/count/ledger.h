/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes the kernel's charges, an epoch at a time, and turns them into records. */
#ifndef BPF_COUNT_LEDGER_H
#define BPF_COUNT_LEDGER_H

#include "object/object.h"

struct ledger {
	struct sbmon *mon;
	struct sbmon_bpf *skeleton;
	uint32_t epoch; /* 0 until counting begins */
	size_t value_size;
	char *seats;
	size_t seats_size;
	void *keys, *values; /* of one batch */
	char *note;
	size_t noted; /* bytes */
};

/* Sizes the maps, before the load. @many says that the owners are cgroups or tasks. */
int ledger_prepare(struct ledger *ledger, size_t charge_size, bool many);

/* After the load. */
int ledger_open(struct ledger *ledger);

/* Ends the running slice on each CPU, so that the next is charged to its present owner. */
int ledger_flush(struct ledger *ledger);

/* Does that too, and begins the next epoch, in which nothing is counted unless @on. */
int ledger_turn(struct ledger *ledger, bool on);

/* Finds the PMU events that still count on @cpu, as a bit for each slot. */
int ledger_probe(struct ledger *ledger, int cpu, bool on, uint32_t *alive);

/* Moves the previous epoch's charges into records. */
int ledger_collect(struct ledger *ledger);

bool ledger_is_crowded(const struct ledger *ledger);
void ledger_release(struct ledger *ledger);

#endif
