/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CORE_PROFILE_PROFILE_H
#define CORE_PROFILE_PROFILE_H

#include <sbmon/profile.h>

#include "records.h"
#include "state.h"

/* The marks lie side by side, from SBMON_FRAME_CUT on. */
#define FRAME_MARK_SIZE 0x10

/* Such as "[cut]" if @address is one of the marks; otherwise NULL. */
const char *frame_mark(uint64_t address);

/* Returns @waker, or NULL if its cause is from a later release. */
const struct sbmon_waker *waker_decode(const struct record_waker *body, struct sbmon_waker *waker);

/* Adds the consumer that turns RECORD_TIMES into SBMON_TIMES. */
int profile_register(struct state *state);

#endif
