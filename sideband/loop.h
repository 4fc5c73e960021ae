/* SPDX-License-Identifier: GPL-2.0-only */
/* Small helpers for libevent. */
#ifndef SIDEBAND_LOOP_H
#define SIDEBAND_LOOP_H

#include <event2/event.h>

static inline void free_event(struct event **event)
{
	if (*event)
		event_free(*event);
	*event = NULL;
}

static inline struct timeval timeval_of_us(uint64_t us)
{
	return (struct timeval){ (time_t)(us / 1000000), (suseconds_t)(us % 1000000) };
}

#endif
