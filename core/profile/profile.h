/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CORE_PROFILE_PROFILE_H
#define CORE_PROFILE_PROFILE_H

#include <sbmon/profile.h>

#include "state.h"

/* The marks lie side by side, from SBMON_FRAME_CUT on. */
#define FRAME_MARK_SIZE 0x10

/* Such as "[cut]" if @address is one of the marks; otherwise NULL. */
const char *frame_mark(uint64_t address);

/* Who ended the wait of the sample in hand; NULL if unknown. */
const struct sbmon_waker *profile_waker(const struct state *state);

#endif
