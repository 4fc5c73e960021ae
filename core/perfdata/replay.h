/* SPDX-License-Identifier: GPL-2.0-only */
/* Feeds a file to a state: our own dumps as they lie, and perf's by time. */
#ifndef CORE_PERFDATA_REPLAY_H
#define CORE_PERFDATA_REPLAY_H

#include "order.h"
#include "reader.h"
#include "state.h"

struct replay {
	struct reader reader;
	struct state *state;
	bool started;
	struct order order;
	uint64_t newest, newest_of_last_round;
	size_t round_size;
	bool has_waker;
	uint64_t waker[RECORD_MAX_SIZE / 8 + 1];
};

/* @replay starts as zeros. The caller keeps @fd. */
void replay_init(struct replay *replay, int fd, struct state *state, struct sbmon_stats *stats,
		 bool only_counts);

/* As reader_step(). Before a failure, it still delivers all the records that were whole. */
int replay_step(struct replay *replay);
void replay_release(struct replay *replay);

#endif
