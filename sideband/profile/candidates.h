/* SPDX-License-Identifier: GPL-2.0-only */
/* For each thread and state, the stack that will stand for the present stride of short waits. */
#ifndef SIDEBAND_PROFILE_CANDIDATES_H
#define SIDEBAND_PROFILE_CANDIDATES_H

#include <sbmon/event.h>

#include "messages.h"
#include "symbols/space.h"
#include "unwind/unwind.h"

/* Three contexts and a mark, beside the frames. */
#define CHAIN_MAX (KERNEL_STACK_MAX / 8 + UNWIND_MAX_FRAMES + 4)

struct chain {
	bool is_loss; /* it was cut for want of something, so each of its samples counts as a loss
		       */
	size_t size;
	uint64_t entries[CHAIN_MAX];
};

struct candidate;

/* Replaces the one that is held. @waker may be NULL. Returns -ENOMEM or 0. */
int candidates_put(struct candidate **all, int32_t tid, enum sbmon_state state,
		   const struct space *space, const struct chain *chain,
		   const struct record_waker *waker);

/* False if none is held, or if other code is mapped at its addresses in @space by now. */
bool candidates_get(struct candidate *all, int32_t tid, enum sbmon_state state,
		    const struct space *space, struct chain *chain,
		    const struct record_waker **waker);

void candidates_forget(struct candidate **all, int32_t tid);
void candidates_free(struct candidate **all);

#endif
